/* sponge.h - the sponge on Keccak-f[1600] (FIPS 202), for SHA-3 and KMAC.
 *
 * The state stays bit-interleaved, and only the data is converted. A block that
 * is full waits for its permutation until more data goes in or out.
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_SHA3_SPONGE_H
#define MASKPASS_CIPHERS_SHA3_SPONGE_H

#include <maskpass/ciphers/sha3.h>

#include "../common/streams.h"
#include "../keccak/rounds.h"

static inline unsigned sponge_rate(unsigned strength) {
  return 200 - strength / 4;
}

/* The rounds work on a copy, since each store to a context costs a refresh. */
static inline void sponge_permute(uint32_t state[static 50]) {
  halves lanes[25];
  for (int i = 0; i < 25; ++i)
    lanes[i] = (halves){state[2 * i], state[2 * i + 1]};
  keccak_rounds(lanes);
  for (int i = 0; i < 25; ++i) {
    state[2 * i] = lanes[i].even;
    state[2 * i + 1] = lanes[i].odd;
  }
}

/* Moves on by one piece, which it gives. */
ALWAYS_INLINE piece sponge_next(maskpass_sha3 *ctx, size_t left) {
  unsigned used = ctx->used;
  /* The second test keeps even a damaged context within its state. */
  if (used >= ctx->rate || used >= sponge_rate(128)) {
    sponge_permute(ctx->state);
    used = 0;
  }
  const piece p = piece_at(used, left);
  ctx->used = used + (unsigned)p.bytes;
  return p;
}

/* Word `index` of the block is one half of a lane: 16 even bits and 16 odd. */
ALWAYS_INLINE void sponge_add(maskpass_sha3 *ctx, uint32_t word,
                              unsigned index) {
  const halves added = interleave(word);
  ctx->state[index / 2 * 2] ^= added.even << index % 2 * 16;
  ctx->state[index / 2 * 2 + 1] ^= added.odd << index % 2 * 16;
}

ALWAYS_INLINE uint32_t sponge_word(const maskpass_sha3 *ctx, unsigned index) {
  return (uint32_t)deinterleave(
      (halves){ctx->state[index / 2 * 2] >> index % 2 * 16,
               ctx->state[index / 2 * 2 + 1] >> index % 2 * 16});
}

ALWAYS_INLINE void sponge_absorb(maskpass_sha3 *ctx, const uint8_t *data,
                                 size_t length) {
  for (size_t at = 0; at < length;) {
    const piece p = sponge_next(ctx, length - at);
    sponge_add(ctx, load_piece(data + at, p), p.word);
    at += p.bytes;
  }
}

ALWAYS_INLINE void sponge_absorb_byte(maskpass_sha3 *ctx, uint8_t byte) {
  const piece p = sponge_next(ctx, 1);
  sponge_add(ctx, (uint32_t)byte << p.shift, p.word);
}

/* Follows the suffix, whose last 1 is the first of the padding. */
ALWAYS_INLINE void sponge_pad(maskpass_sha3 *ctx) {
  const unsigned last = ctx->rate - 1;
  if (last < sponge_rate(128))
    sponge_add(ctx, 0x80000000, last / 4);
  ctx->used = ctx->rate;
}

ALWAYS_INLINE void sponge_squeeze(maskpass_sha3 *ctx, uint8_t *out,
                                  size_t length, enum output output) {
  for (size_t at = 0; at < length;) {
    const piece p = sponge_next(ctx, length - at);
    store_piece(out + at, sponge_word(ctx, p.word), p, output);
    at += p.bytes;
  }
}

ALWAYS_INLINE int sponge_update(maskpass_sha3 *ctx, const uint8_t *data,
                                size_t length) {
  if (is_missing(data, length))
    return MASKPASS_BAD_ARGUMENT;
  if (ctx->phase != ABSORBING)
    return MASKPASS_BAD_STATE;
  sponge_absorb(ctx, data, length);
  return MASKPASS_OK;
}

/* The permutation can be undone, so a state that is left would give away all
 * that went into it. */
static inline void sponge_end(maskpass_sha3 *ctx) {
  clear_words(ctx->state, 50);
  ctx->phase = IDLE;
}

#endif
