/* sha256.h - SHA-256 (FIPS 180-4), for messages that hold secrets.
 *
 * modes.h has the rules that all modes share.
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_SHA256_H
#define MASKPASS_CIPHERS_SHA256_H

#include <maskpass/ciphers/modes.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  uint32_t state[8], block[16];
  MASK_PUBLIC uint64_t length;
  MASK_PUBLIC uint32_t phase, reserved;
} maskpass_sha256;
MASK_CONTEXT(maskpass_sha256, maskpass_sha256);

/* Begins a message, which must stay below 2^61 bytes. */
int maskpass_sha256_init(maskpass_sha256 *ctx);
int MASK_ENTRY(maskpass_sha256_init)(maskpass_sha256 *ctx, size_t ctx_stride);

int maskpass_sha256_update(maskpass_sha256 *ctx, const uint8_t *data,
                           size_t length);
int MASK_ENTRY(maskpass_sha256_update)(maskpass_sha256 *ctx, size_t ctx_stride,
                                       const uint8_t *data, size_t length);

/* For data that is in shares. It may be mixed with public data. */
int maskpass_sha256_update_secret(maskpass_sha256 *ctx, const uint8_t *data,
                                  size_t length);
int MASK_ENTRY(maskpass_sha256_update_secret)(maskpass_sha256 *ctx,
                                              size_t ctx_stride,
                                              const uint8_t *data,
                                              size_t data_stride,
                                              size_t length);

/* Ends the message, and reveals the 32 bytes of its digest. */
int maskpass_sha256_final(maskpass_sha256 *ctx, uint8_t *digest);
int MASK_ENTRY(maskpass_sha256_final)(maskpass_sha256 *ctx, size_t ctx_stride,
                                      uint8_t *digest);

/* The same, but the digest stays in shares. */
int maskpass_sha256_final_secret(maskpass_sha256 *ctx, uint8_t *digest);
int MASK_ENTRY(maskpass_sha256_final_secret)(maskpass_sha256 *ctx,
                                             size_t ctx_stride, uint8_t *digest,
                                             size_t digest_stride);

#ifdef __cplusplus
}
#endif

#endif
