/* sha3.h - SHA-3 and SHAKE (FIPS 202), for messages that hold secrets.
 *
 * modes.h has the rules that all modes share.
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_SHA3_H
#define MASKPASS_CIPHERS_SHA3_H

#include <maskpass/ciphers/modes.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  uint32_t state[50];
  MASK_PUBLIC uint32_t rate, used, digest_bytes, phase;
} maskpass_sha3;
MASK_CONTEXT(maskpass_sha3, maskpass_sha3);

/* Begins a message for SHA-3 with a digest of 224, 256, 384 or 512 bits. */
int maskpass_sha3_init(maskpass_sha3 *ctx, unsigned bits);
int MASK_ENTRY(maskpass_sha3_init)(maskpass_sha3 *ctx, size_t ctx_stride,
                                   unsigned bits);

/* Begins a message for SHAKE with a strength of 128 or 256 bits. */
int maskpass_sha3_init_shake(maskpass_sha3 *ctx, unsigned strength);
int MASK_ENTRY(maskpass_sha3_init_shake)(maskpass_sha3 *ctx, size_t ctx_stride,
                                         unsigned strength);

int maskpass_sha3_update(maskpass_sha3 *ctx, const uint8_t *data,
                         size_t length);
int MASK_ENTRY(maskpass_sha3_update)(maskpass_sha3 *ctx, size_t ctx_stride,
                                     const uint8_t *data, size_t length);

/* For data that is in shares. It may be mixed with public data. */
int maskpass_sha3_update_secret(maskpass_sha3 *ctx, const uint8_t *data,
                                size_t length);
int MASK_ENTRY(maskpass_sha3_update_secret)(maskpass_sha3 *ctx,
                                            size_t ctx_stride,
                                            const uint8_t *data,
                                            size_t data_stride, size_t length);

/* Ends the message, and reveals output. For SHA-3, `length` must be that of the
 * digest. For SHAKE it is free, and further calls continue the output. */
int maskpass_sha3_final(maskpass_sha3 *ctx, uint8_t *out, size_t length);
int MASK_ENTRY(maskpass_sha3_final)(maskpass_sha3 *ctx, size_t ctx_stride,
                                    uint8_t *out, size_t length);

/* The same, but the output stays in shares. */
int maskpass_sha3_final_secret(maskpass_sha3 *ctx, uint8_t *out, size_t length);
int MASK_ENTRY(maskpass_sha3_final_secret)(maskpass_sha3 *ctx,
                                           size_t ctx_stride, uint8_t *out,
                                           size_t out_stride, size_t length);

#ifdef __cplusplus
}
#endif

#endif
