/* hash.h - SHA-256 (FIPS 180-4), for the hash, HMAC and HKDF.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_SHA256_HASH_H
#define MASKPASS_CIPHERS_SHA256_HASH_H

#include <maskpass/ciphers/sha256.h>

#include "../common/streams.h"

#define SHA256_MOST_BYTES ((UINT64_C(1) << 61) - 1)

static const uint32_t sha256_first_state[8] = {
    0x6A09E667, 0xBB67AE85, 0x3C6EF372, 0xA54FF53A,
    0x510E527F, 0x9B05688C, 0x1F83D9AB, 0x5BE0CD19};

static const uint32_t sha256_constants[64] = {
    0x428A2F98, 0x71374491, 0xB5C0FBCF, 0xE9B5DBA5, 0x3956C25B, 0x59F111F1,
    0x923F82A4, 0xAB1C5ED5, 0xD807AA98, 0x12835B01, 0x243185BE, 0x550C7DC3,
    0x72BE5D74, 0x80DEB1FE, 0x9BDC06A7, 0xC19BF174, 0xE49B69C1, 0xEFBE4786,
    0x0FC19DC6, 0x240CA1CC, 0x2DE92C6F, 0x4A7484AA, 0x5CB0A9DC, 0x76F988DA,
    0x983E5152, 0xA831C66D, 0xB00327C8, 0xBF597FC7, 0xC6E00BF3, 0xD5A79147,
    0x06CA6351, 0x14292967, 0x27B70A85, 0x2E1B2138, 0x4D2C6DFC, 0x53380D13,
    0x650A7354, 0x766A0ABB, 0x81C2C92E, 0x92722C85, 0xA2BFE8A1, 0xA81A664B,
    0xC24B8B70, 0xC76C51A3, 0xD192E819, 0xD6990624, 0xF40E3585, 0x106AA070,
    0x19A4C116, 0x1E376C08, 0x2748774C, 0x34B0BCB5, 0x391C0CB3, 0x4ED8AA4A,
    0x5B9CCA4F, 0x682E6FF3, 0x748F82EE, 0x78A5636F, 0x84C87814, 0x8CC70208,
    0x90BEFFFA, 0xA4506CEB, 0xBEF9A3F7, 0xC67178F2};

/* Extends the first 16 words to one for each round. */
static inline void sha256_schedule(uint32_t w[static 64]) {
  for (int t = 16; t < 64; ++t) {
    const uint32_t x = w[t - 15], y = w[t - 2];
    w[t] = w[t - 16] + (rotr(x, 7) ^ rotr(x, 18) ^ x >> 3) + w[t - 7] +
           (rotr(y, 17) ^ rotr(y, 19) ^ y >> 10);
  }
}

static inline void sha256_rounds(uint32_t state[static 8],
                                 const uint32_t w[static 64]) {
  uint32_t v[8];
  copy_words(v, state, 8);
  for (int t = 0; t < 64; ++t) {
    const uint32_t a = v[0], e = v[4];
    const uint32_t first = w[t] + sha256_constants[t] + v[7] +
                           (rotr(e, 6) ^ rotr(e, 11) ^ rotr(e, 25)) +
                           ((e & v[5]) ^ (~e & v[6]));
    const uint32_t second = (rotr(a, 2) ^ rotr(a, 13) ^ rotr(a, 22)) +
                            ((a & v[1]) ^ (a & v[2]) ^ (v[1] & v[2]));
    for (int i = 7; i > 0; --i)
      v[i] = v[i - 1];
    v[4] += first;
    v[0] = first + second;
  }
  uint32_t before[8];
  copy_words(before, state, 8);
  for (int i = 0; i < 8; ++i) {
    v[0] += before[0];
    rotate_words(v, 8, 1);
    rotate_words(before, 8, 1);
  }
  copy_words(state, v, 8);
}

static inline void sha256_compress(uint32_t state[static 8],
                                   const uint32_t block[static 16]) {
  uint32_t w[64];
  for (int t = 0; t < 16; ++t)
    w[t] = swap_bytes(block[t]);
  sha256_schedule(w);
  sha256_rounds(state, w);
}

/* The schedule of a public block needs no shares, which saves a third. */
static inline void sha256_compress_public(uint32_t state[static 8],
                                          const uint8_t bytes[static 64]) {
  uint32_t w[64];
  for (int t = 0; t < 16; ++t)
    w[t] = load_be32(bytes + 4 * t);
  sha256_schedule(w);
  sha256_rounds(state, w);
}

static inline void sha256_flush(maskpass_sha256 *ctx) {
  sha256_compress(ctx->state, ctx->block);
  clear_words(ctx->block, 16);
}

/* Goes on from a state that has taken in `length` bytes, in whole blocks. */
static inline void sha256_resume(maskpass_sha256 *ctx,
                                 const uint32_t state[static 8],
                                 unsigned length) {
  copy_words(ctx->state, state, 8);
  clear_words(ctx->block, 16);
  ctx->length = length;
  ctx->phase = ABSORBING;
}

/* Whether whole blocks take the way for public data. Always a constant. */
enum sha256_input { ANY_DATA, PUBLIC_DATA };

ALWAYS_INLINE void sha256_absorb(maskpass_sha256 *ctx, const uint8_t *data,
                                 size_t length, enum sha256_input input) {
  const uint64_t before = ctx->length;
  for (size_t at = 0; at < length;) {
    const unsigned used = (unsigned)(before + at) % 64;
    if (input == PUBLIC_DATA && used == 0 && length - at >= 64) {
      sha256_compress_public(ctx->state, data + at);
      at += 64;
      continue;
    }
    const piece p = piece_at(used, length - at);
    ctx->block[p.word] ^= load_piece(data + at, p);
    at += p.bytes;
    if (used + p.bytes == 64)
      sha256_flush(ctx);
  }
  ctx->length = before + length;
}

ALWAYS_INLINE int sha256_update(maskpass_sha256 *ctx, const uint8_t *data,
                                size_t length, enum sha256_input input) {
  if (is_missing(data, length))
    return MASKPASS_BAD_ARGUMENT;
  if (ctx->phase != ABSORBING)
    return MASKPASS_BAD_STATE;
  if (length > SHA256_MOST_BYTES - ctx->length)
    return MASKPASS_TOO_LONG;
  sha256_absorb(ctx, data, length, input);
  return MASKPASS_OK;
}

/* Ends the message, and leaves none of it in the context. */
ALWAYS_INLINE void sha256_finish(maskpass_sha256 *ctx,
                                 uint32_t digest[static 8]) {
  const uint64_t length = ctx->length;
  const unsigned used = (unsigned)length % 64;
  ctx->block[used / 4] ^= 0x80U << used % 4 * 8;
  for (int left = used < 56 ? 1 : 2; left > 0; --left) {
    if (left == 1) {
      ctx->block[14] = swap_bytes((uint32_t)(length >> 29));
      ctx->block[15] = swap_bytes((uint32_t)length << 3);
    }
    sha256_flush(ctx);
  }
  for (int i = 0; i < 8; ++i)
    digest[i] = swap_bytes(ctx->state[i]);
  clear_words(ctx->state, 8);
  ctx->phase = IDLE;
}

#endif
