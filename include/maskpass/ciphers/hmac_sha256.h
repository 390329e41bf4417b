/* hmac_sha256.h - HMAC with SHA-256 (RFC 2104, FIPS 198-1).
 *
 * modes.h has the rules that all modes share.
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_HMAC_SHA256_H
#define MASKPASS_CIPHERS_HMAC_SHA256_H

#include <maskpass/ciphers/sha256.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  maskpass_sha256 hash;
  uint32_t inner[8], outer[8];
} maskpass_hmac_sha256;
MASK_CONTEXT(maskpass_hmac_sha256, maskpass_hmac_sha256);

/* The key has any length. This also begins the first message. */
int maskpass_hmac_sha256_init(maskpass_hmac_sha256 *ctx, const uint8_t *key,
                              size_t key_length);
int MASK_ENTRY(maskpass_hmac_sha256_init)(maskpass_hmac_sha256 *ctx,
                                          size_t ctx_stride, const uint8_t *key,
                                          size_t key_stride, size_t key_length);

/* Begins another message under the same key, and drops any unfinished one. */
int maskpass_hmac_sha256_start(maskpass_hmac_sha256 *ctx);
int MASK_ENTRY(maskpass_hmac_sha256_start)(maskpass_hmac_sha256 *ctx,
                                           size_t ctx_stride);

int maskpass_hmac_sha256_update(maskpass_hmac_sha256 *ctx, const uint8_t *data,
                                size_t length);
int MASK_ENTRY(maskpass_hmac_sha256_update)(maskpass_hmac_sha256 *ctx,
                                            size_t ctx_stride,
                                            const uint8_t *data, size_t length);

/* For data that is in shares. It may be mixed with public data. */
int maskpass_hmac_sha256_update_secret(maskpass_hmac_sha256 *ctx,
                                       const uint8_t *data, size_t length);
int MASK_ENTRY(maskpass_hmac_sha256_update_secret)(maskpass_hmac_sha256 *ctx,
                                                   size_t ctx_stride,
                                                   const uint8_t *data,
                                                   size_t data_stride,
                                                   size_t length);

/* Each of these three ends the message. A tag has 4 to 32 bytes; RFC 2104
 * advises at least 16. */
int maskpass_hmac_sha256_final(maskpass_hmac_sha256 *ctx, uint8_t *tag,
                               size_t tag_length);
int MASK_ENTRY(maskpass_hmac_sha256_final)(maskpass_hmac_sha256 *ctx,
                                           size_t ctx_stride, uint8_t *tag,
                                           size_t tag_length);

/* Leaves the tag in shares, as a derived key must be. */
int maskpass_hmac_sha256_final_secret(maskpass_hmac_sha256 *ctx, uint8_t *tag,
                                      size_t tag_length);
int MASK_ENTRY(maskpass_hmac_sha256_final_secret)(maskpass_hmac_sha256 *ctx,
                                                  size_t ctx_stride,
                                                  uint8_t *tag,
                                                  size_t tag_stride,
                                                  size_t tag_length);

/* Compares in shares. Never let the sender choose `tag_length`. */
int maskpass_hmac_sha256_verify(maskpass_hmac_sha256 *ctx, const uint8_t *tag,
                                size_t tag_length);
int MASK_ENTRY(maskpass_hmac_sha256_verify)(maskpass_hmac_sha256 *ctx,
                                            size_t ctx_stride,
                                            const uint8_t *tag,
                                            size_t tag_length);

#ifdef __cplusplus
}
#endif

#endif
