/* kmac.c - KMAC128 and KMAC256 (NIST SP 800-185).
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#include <maskpass/ciphers/kmac.h>

#include "../sha3/sponge.h"

enum { CSHAKE_SUFFIX = 0x04 };

/* The standard writes a number as its big-endian bytes and their count. */
static unsigned count_digits(uint64_t number) {
  unsigned count = 1;
  while (count < 8 && number >> 8 * count)
    ++count;
  return count;
}

static uint8_t digit_of(uint64_t number, unsigned count, unsigned index) {
  return (uint8_t)(number >> 8 * (count - 1 - index));
}

/* Begins a block with the rate, the first `named` bytes of the function's name,
 * and the length of the string that follows. All that fits any block. */
ALWAYS_INLINE void open_block(maskpass_sha3 *sponge, unsigned named,
                              size_t length) {
  static const uint8_t name[6] = {1, 32, 'K', 'M', 'A', 'C'};
  const uint64_t bits = (uint64_t)length * 8;
  const unsigned count = count_digits(bits);
  uint8_t bytes[20] = {1, (uint8_t)sponge->rate};
  for (unsigned i = 0; i < named; ++i)
    bytes[2 + i] = name[i];
  bytes[2 + named] = (uint8_t)count;
  for (unsigned i = 0; i < 8; ++i)
    bytes[3 + named + i] = i < count ? digit_of(bits, count, i) : 0;
  for (unsigned i = 0; i < 5; ++i)
    sponge_add(sponge, load_le32(bytes + 4 * i), i);
  sponge->used = 3 + named + count;
}

/* Makes the context's state the one that follows the key. */
static void start(maskpass_kmac *ctx) {
  copy_words(ctx->sponge.state, ctx->keyed, 50);
  remask_words(ctx->keyed, 50);
  ctx->sponge.used = 0;
  ctx->sponge.phase = ABSORBING;
}

/* Checks the caller's buffer, and ends the message. */
ALWAYS_INLINE int finish(maskpass_kmac *ctx, const uint8_t *tag,
                         size_t tag_length) {
  if (!ctx || !tag || tag_length < 4)
    return MASKPASS_BAD_ARGUMENT;
  if (ctx->sponge.phase != ABSORBING)
    return MASKPASS_BAD_STATE;
  const uint64_t bits = (uint64_t)tag_length * 8;
  const unsigned count = count_digits(bits);
  for (unsigned i = 0; i < count + 2; ++i)
    sponge_absorb_byte(&ctx->sponge, i < count    ? digit_of(bits, count, i)
                                     : i == count ? (uint8_t)count
                                                  : CSHAKE_SUFFIX);
  sponge_pad(&ctx->sponge);
  return MASKPASS_OK;
}

ALWAYS_INLINE int give_tag(maskpass_kmac *ctx, uint8_t *tag, size_t tag_length,
                           enum output output) {
  const int status = finish(ctx, tag, tag_length);
  if (status != MASKPASS_OK)
    return status;
  sponge_squeeze(&ctx->sponge, tag, tag_length, output);
  sponge_end(&ctx->sponge);
  return MASKPASS_OK;
}

MASKED int maskpass_kmac_init(MASK_SECRET maskpass_kmac *ctx, unsigned strength,
                              MASK_SECRET const uint8_t *key, size_t key_length,
                              const uint8_t *custom, size_t custom_length) {
  if (!ctx || (strength != 128 && strength != 256) ||
      is_missing(key, key_length) || is_missing(custom, custom_length))
    return MASKPASS_BAD_ARGUMENT;
  maskpass_sha3 *const sponge = &ctx->sponge;
  *sponge = (maskpass_sha3){.rate = sponge_rate(strength)};
  /* Two parts, each padded with zeros to whole blocks. */
  open_block(sponge, 6, custom_length);
  sponge_absorb(sponge, custom, custom_length);
  sponge_permute(sponge->state);
  open_block(sponge, 0, key_length);
  sponge_absorb(sponge, key, key_length);
  sponge_permute(sponge->state);
  copy_words(ctx->keyed, sponge->state, 50);
  start(ctx);
  return MASKPASS_OK;
}

MASKED int maskpass_kmac_start(MASK_SECRET maskpass_kmac *ctx) {
  if (!ctx)
    return MASKPASS_BAD_ARGUMENT;
  if (!has_key(ctx->sponge.phase))
    return MASKPASS_BAD_STATE;
  start(ctx);
  return MASKPASS_OK;
}

MASKED int maskpass_kmac_update(MASK_SECRET maskpass_kmac *ctx,
                                const uint8_t *data, size_t length) {
  return ctx ? sponge_update(&ctx->sponge, data, length)
             : MASKPASS_BAD_ARGUMENT;
}

MASKED int maskpass_kmac_update_secret(MASK_SECRET maskpass_kmac *ctx,
                                       MASK_SECRET const uint8_t *data,
                                       size_t length) {
  return ctx ? sponge_update(&ctx->sponge, data, length)
             : MASKPASS_BAD_ARGUMENT;
}

MASKED int maskpass_kmac_final(MASK_SECRET maskpass_kmac *ctx, uint8_t *tag,
                               size_t tag_length) {
  return give_tag(ctx, tag, tag_length, REVEALED);
}

MASKED int maskpass_kmac_final_secret(MASK_SECRET maskpass_kmac *ctx,
                                      MASK_SECRET uint8_t *tag,
                                      size_t tag_length) {
  return give_tag(ctx, tag, tag_length, IN_SHARES);
}

MASKED int maskpass_kmac_verify(MASK_SECRET maskpass_kmac *ctx,
                                const uint8_t *tag, size_t tag_length) {
  const int status = finish(ctx, tag, tag_length);
  if (status != MASKPASS_OK)
    return status;
  uint32_t difference = 0;
  for (size_t at = 0; at < tag_length;) {
    const piece p = sponge_next(&ctx->sponge, tag_length - at);
    difference |= only_piece(sponge_word(&ctx->sponge, p.word), p) ^
                  load_piece(tag + at, p);
    at += p.bytes;
  }
  sponge_end(&ctx->sponge);
  return verdict_on(difference);
}
