/* hmac.c - HMAC with SHA-256 (RFC 2104, FIPS 198-1).
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#include "keyed.h"

/* Checks the caller's buffer, ends the message, and gives the whole tag. */
ALWAYS_INLINE int finish(maskpass_hmac_sha256 *ctx, uint32_t right[static 8],
                         const uint8_t *tag, size_t tag_length) {
  if (!ctx || !tag || tag_length < 4 || tag_length > 32)
    return MASKPASS_BAD_ARGUMENT;
  if (ctx->hash.phase != ABSORBING)
    return MASKPASS_BAD_STATE;
  hmac_finish(ctx, right);
  return MASKPASS_OK;
}

MASKED int maskpass_hmac_sha256_init(MASK_SECRET maskpass_hmac_sha256 *ctx,
                                     MASK_SECRET const uint8_t *key,
                                     size_t key_length) {
  if (!ctx || is_missing(key, key_length))
    return MASKPASS_BAD_ARGUMENT;
  *ctx = (maskpass_hmac_sha256){0};
  hmac_set_key(ctx, key, key_length);
  hmac_start(ctx);
  return MASKPASS_OK;
}

MASKED int maskpass_hmac_sha256_start(MASK_SECRET maskpass_hmac_sha256 *ctx) {
  if (!ctx)
    return MASKPASS_BAD_ARGUMENT;
  if (!has_key(ctx->hash.phase))
    return MASKPASS_BAD_STATE;
  hmac_start(ctx);
  return MASKPASS_OK;
}

MASKED int maskpass_hmac_sha256_update(MASK_SECRET maskpass_hmac_sha256 *ctx,
                                       const uint8_t *data, size_t length) {
  return ctx ? sha256_update(&ctx->hash, data, length, PUBLIC_DATA)
             : MASKPASS_BAD_ARGUMENT;
}

MASKED int
maskpass_hmac_sha256_update_secret(MASK_SECRET maskpass_hmac_sha256 *ctx,
                                   MASK_SECRET const uint8_t *data,
                                   size_t length) {
  return ctx ? sha256_update(&ctx->hash, data, length, ANY_DATA)
             : MASKPASS_BAD_ARGUMENT;
}

MASKED int maskpass_hmac_sha256_final(MASK_SECRET maskpass_hmac_sha256 *ctx,
                                      uint8_t *tag, size_t tag_length) {
  uint32_t right[8];
  const int status = finish(ctx, right, tag, tag_length);
  if (status == MASKPASS_OK)
    store_words(tag, right, tag_length, REVEALED);
  return status;
}

MASKED int
maskpass_hmac_sha256_final_secret(MASK_SECRET maskpass_hmac_sha256 *ctx,
                                  MASK_SECRET uint8_t *tag, size_t tag_length) {
  uint32_t right[8];
  const int status = finish(ctx, right, tag, tag_length);
  if (status == MASKPASS_OK)
    store_words(tag, right, tag_length, IN_SHARES);
  return status;
}

MASKED int maskpass_hmac_sha256_verify(MASK_SECRET maskpass_hmac_sha256 *ctx,
                                       const uint8_t *tag, size_t tag_length) {
  uint32_t right[8];
  const int status = finish(ctx, right, tag, tag_length);
  if (status != MASKPASS_OK)
    return status;
  return verdict_on(difference_from(right, tag, tag_length));
}
