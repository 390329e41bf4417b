/* cmac.c - CMAC with AES (NIST SP 800-38B).
 *
 * A block is added to the chain at once, but encrypted only when more data
 * follows, since the last one needs a subkey first.
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#include <maskpass/ciphers/aes_cmac.h>

#include "../common/aes_core.h"

/* Multiplies by x in GF(2^128), whose elements are big-endian here. */
static void double_block(uint32_t block[static 4]) {
  uint32_t carry = (0 - (swap_bytes(block[0]) >> 31)) & 0x87;
  for (int i = 3; i >= 0; --i) {
    const uint32_t word = swap_bytes(block[i]);
    block[i] = swap_bytes(word << 1 ^ carry);
    carry = word >> 31;
  }
}

ALWAYS_INLINE int update(maskpass_aes_cmac *ctx, const uint8_t *data,
                         size_t length) {
  if (!ctx || is_missing(data, length))
    return MASKPASS_BAD_ARGUMENT;
  if (ctx->phase != ABSORBING)
    return MASKPASS_BAD_STATE;
  uint32_t chain[4];
  copy_words(chain, ctx->chain, 4);
  unsigned used = ctx->used;
  int used_key = 0;
  for (size_t at = 0; at < length;) {
    if (used >= 16) {
      aes_encrypt_one(chain, &ctx->key);
      used = 0;
      used_key = 1;
    }
    const piece p = piece_at(used % 16, length - at);
    chain[p.word] ^= load_piece(data + at, p);
    at += p.bytes;
    used += p.bytes;
  }
  copy_words(ctx->chain, chain, 4);
  ctx->used = used;
  if (used_key)
    aes_remask_key(&ctx->key);
  return MASKPASS_OK;
}

/* Checks the caller's buffer, ends the message, and gives the whole tag. */
ALWAYS_INLINE int finish(maskpass_aes_cmac *ctx, uint32_t right[static 4],
                         const uint8_t *tag, size_t tag_length) {
  if (!ctx || !tag || tag_length < 4 || tag_length > 16)
    return MASKPASS_BAD_ARGUMENT;
  if (ctx->phase != ABSORBING)
    return MASKPASS_BAD_STATE;
  const unsigned used = ctx->used;
  copy_words(right, ctx->subkey, 4);
  if (used < 16) {
    double_block(right);
    right[used / 4] ^= 0x80U << used % 4 * 8;
  }
  for (int i = 0; i < 4; ++i)
    right[i] ^= ctx->chain[i];
  aes_encrypt_one(right, &ctx->key);
  aes_remask_key(&ctx->key);
  remask_words(ctx->subkey, 4);
  clear_words(ctx->chain, 4);
  ctx->phase = IDLE;
  return MASKPASS_OK;
}

MASKED int maskpass_aes_cmac_init(MASK_SECRET maskpass_aes_cmac *ctx,
                                  MASK_SECRET const uint8_t *key,
                                  size_t key_length) {
  if (!ctx || !key || !aes_is_key_length(key_length))
    return MASKPASS_BAD_ARGUMENT;
  *ctx = (maskpass_aes_cmac){.phase = ABSORBING};
  aes_expand_key(&ctx->key, key, key_length);
  uint32_t subkey[4] = {0};
  aes_encrypt_one(subkey, &ctx->key);
  aes_remask_key(&ctx->key);
  double_block(subkey);
  copy_words(ctx->subkey, subkey, 4);
  return MASKPASS_OK;
}

MASKED int maskpass_aes_cmac_start(MASK_SECRET maskpass_aes_cmac *ctx) {
  if (!ctx)
    return MASKPASS_BAD_ARGUMENT;
  if (!has_key(ctx->phase))
    return MASKPASS_BAD_STATE;
  clear_words(ctx->chain, 4);
  ctx->used = 0;
  ctx->phase = ABSORBING;
  return MASKPASS_OK;
}

MASKED int maskpass_aes_cmac_update(MASK_SECRET maskpass_aes_cmac *ctx,
                                    const uint8_t *data, size_t length) {
  return update(ctx, data, length);
}

MASKED int maskpass_aes_cmac_update_secret(MASK_SECRET maskpass_aes_cmac *ctx,
                                           MASK_SECRET const uint8_t *data,
                                           size_t length) {
  return update(ctx, data, length);
}

MASKED int maskpass_aes_cmac_final(MASK_SECRET maskpass_aes_cmac *ctx,
                                   uint8_t *tag, size_t tag_length) {
  uint32_t right[4];
  const int status = finish(ctx, right, tag, tag_length);
  if (status == MASKPASS_OK)
    store_words(tag, right, tag_length, REVEALED);
  return status;
}

MASKED int maskpass_aes_cmac_final_secret(MASK_SECRET maskpass_aes_cmac *ctx,
                                          MASK_SECRET uint8_t *tag,
                                          size_t tag_length) {
  uint32_t right[4];
  const int status = finish(ctx, right, tag, tag_length);
  if (status == MASKPASS_OK)
    store_words(tag, right, tag_length, IN_SHARES);
  return status;
}

MASKED int maskpass_aes_cmac_verify(MASK_SECRET maskpass_aes_cmac *ctx,
                                    const uint8_t *tag, size_t tag_length) {
  uint32_t right[4];
  const int status = finish(ctx, right, tag, tag_length);
  if (status != MASKPASS_OK)
    return status;
  return verdict_on(difference_from(right, tag, tag_length));
}
