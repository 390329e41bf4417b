/* sha256.c - SHA-256 (FIPS 180-4).
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#include "hash.h"

ALWAYS_INLINE int finish(maskpass_sha256 *ctx, uint8_t *digest,
                         enum output output) {
  if (!ctx || !digest)
    return MASKPASS_BAD_ARGUMENT;
  if (ctx->phase != ABSORBING)
    return MASKPASS_BAD_STATE;
  uint32_t words[8];
  sha256_finish(ctx, words);
  store_words(digest, words, 32, output);
  return MASKPASS_OK;
}

MASKED int maskpass_sha256_init(MASK_SECRET maskpass_sha256 *ctx) {
  if (!ctx)
    return MASKPASS_BAD_ARGUMENT;
  *ctx = (maskpass_sha256){0};
  sha256_resume(ctx, sha256_first_state, 0);
  return MASKPASS_OK;
}

MASKED int maskpass_sha256_update(MASK_SECRET maskpass_sha256 *ctx,
                                  const uint8_t *data, size_t length) {
  return ctx ? sha256_update(ctx, data, length, PUBLIC_DATA)
             : MASKPASS_BAD_ARGUMENT;
}

MASKED int maskpass_sha256_update_secret(MASK_SECRET maskpass_sha256 *ctx,
                                         MASK_SECRET const uint8_t *data,
                                         size_t length) {
  return ctx ? sha256_update(ctx, data, length, ANY_DATA)
             : MASKPASS_BAD_ARGUMENT;
}

MASKED int maskpass_sha256_final(MASK_SECRET maskpass_sha256 *ctx,
                                 uint8_t *digest) {
  return finish(ctx, digest, REVEALED);
}

MASKED int maskpass_sha256_final_secret(MASK_SECRET maskpass_sha256 *ctx,
                                        MASK_SECRET uint8_t *digest) {
  return finish(ctx, digest, IN_SHARES);
}
