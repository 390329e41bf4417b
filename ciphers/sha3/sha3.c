/* sha3.c - SHA-3 and SHAKE (FIPS 202).
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#include "sponge.h"

enum { SHA3_SUFFIX = 0x06, SHAKE_SUFFIX = 0x1F };

ALWAYS_INLINE int finish(maskpass_sha3 *ctx, uint8_t *out, size_t length,
                         enum output output) {
  if (!ctx || is_missing(out, length))
    return MASKPASS_BAD_ARGUMENT;
  if (ctx->phase != ABSORBING && ctx->phase != SQUEEZING)
    return MASKPASS_BAD_STATE;
  const int is_shake = ctx->digest_bytes == 0;
  if (!is_shake && length != ctx->digest_bytes)
    return MASKPASS_BAD_ARGUMENT;
  if (ctx->phase == ABSORBING) {
    sponge_absorb_byte(ctx, is_shake ? SHAKE_SUFFIX : SHA3_SUFFIX);
    sponge_pad(ctx);
  }
  sponge_squeeze(ctx, out, length, output);
  if (is_shake) {
    remask_words(ctx->state, 50);
    ctx->phase = SQUEEZING;
  } else {
    sponge_end(ctx);
  }
  return MASKPASS_OK;
}

MASKED int maskpass_sha3_init(MASK_SECRET maskpass_sha3 *ctx, unsigned bits) {
  if (!ctx || (bits != 224 && bits != 256 && bits != 384 && bits != 512))
    return MASKPASS_BAD_ARGUMENT;
  *ctx = (maskpass_sha3){
      .rate = sponge_rate(bits), .digest_bytes = bits / 8, .phase = ABSORBING};
  return MASKPASS_OK;
}

MASKED int maskpass_sha3_init_shake(MASK_SECRET maskpass_sha3 *ctx,
                                    unsigned strength) {
  if (!ctx || (strength != 128 && strength != 256))
    return MASKPASS_BAD_ARGUMENT;
  *ctx = (maskpass_sha3){.rate = sponge_rate(strength), .phase = ABSORBING};
  return MASKPASS_OK;
}

MASKED int maskpass_sha3_update(MASK_SECRET maskpass_sha3 *ctx,
                                const uint8_t *data, size_t length) {
  return ctx ? sponge_update(ctx, data, length) : MASKPASS_BAD_ARGUMENT;
}

MASKED int maskpass_sha3_update_secret(MASK_SECRET maskpass_sha3 *ctx,
                                       MASK_SECRET const uint8_t *data,
                                       size_t length) {
  return ctx ? sponge_update(ctx, data, length) : MASKPASS_BAD_ARGUMENT;
}

MASKED int maskpass_sha3_final(MASK_SECRET maskpass_sha3 *ctx, uint8_t *out,
                               size_t length) {
  return finish(ctx, out, length, REVEALED);
}

MASKED int maskpass_sha3_final_secret(MASK_SECRET maskpass_sha3 *ctx,
                                      MASK_SECRET uint8_t *out, size_t length) {
  return finish(ctx, out, length, IN_SHARES);
}
