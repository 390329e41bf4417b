/* aes_cmac.h - CMAC with AES-128 and AES-256 (NIST SP 800-38B).
 *
 * modes.h has the rules that all modes share.
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_AES_CMAC_H
#define MASKPASS_CIPHERS_AES_CMAC_H

#include <maskpass/ciphers/modes.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  maskpass_aes_key key;
  uint32_t subkey[4], chain[4];
  MASK_PUBLIC uint32_t used, phase;
} maskpass_aes_cmac;
MASK_CONTEXT(maskpass_aes_cmac, maskpass_aes_cmac);

/* The key has 16 or 32 bytes. This also begins the first message. */
int maskpass_aes_cmac_init(maskpass_aes_cmac *ctx, const uint8_t *key,
                           size_t key_length);
int MASK_ENTRY(maskpass_aes_cmac_init)(maskpass_aes_cmac *ctx,
                                       size_t ctx_stride, const uint8_t *key,
                                       size_t key_stride, size_t key_length);

/* Begins another message under the same key, and drops any unfinished one. */
int maskpass_aes_cmac_start(maskpass_aes_cmac *ctx);
int MASK_ENTRY(maskpass_aes_cmac_start)(maskpass_aes_cmac *ctx,
                                        size_t ctx_stride);

int maskpass_aes_cmac_update(maskpass_aes_cmac *ctx, const uint8_t *data,
                             size_t length);
int MASK_ENTRY(maskpass_aes_cmac_update)(maskpass_aes_cmac *ctx,
                                         size_t ctx_stride, const uint8_t *data,
                                         size_t length);

/* For data that is in shares. It may be mixed with public data. */
int maskpass_aes_cmac_update_secret(maskpass_aes_cmac *ctx, const uint8_t *data,
                                    size_t length);
int MASK_ENTRY(maskpass_aes_cmac_update_secret)(maskpass_aes_cmac *ctx,
                                                size_t ctx_stride,
                                                const uint8_t *data,
                                                size_t data_stride,
                                                size_t length);

/* Each of these three ends the message. A tag has 4 to 16 bytes; with fewer
 * than 8 you must limit the attempts. */
int maskpass_aes_cmac_final(maskpass_aes_cmac *ctx, uint8_t *tag,
                            size_t tag_length);
int MASK_ENTRY(maskpass_aes_cmac_final)(maskpass_aes_cmac *ctx,
                                        size_t ctx_stride, uint8_t *tag,
                                        size_t tag_length);

/* Leaves the tag in shares, as a derived key must be. */
int maskpass_aes_cmac_final_secret(maskpass_aes_cmac *ctx, uint8_t *tag,
                                   size_t tag_length);
int MASK_ENTRY(maskpass_aes_cmac_final_secret)(maskpass_aes_cmac *ctx,
                                               size_t ctx_stride, uint8_t *tag,
                                               size_t tag_stride,
                                               size_t tag_length);

/* Compares in shares. Never let the sender choose `tag_length`. */
int maskpass_aes_cmac_verify(maskpass_aes_cmac *ctx, const uint8_t *tag,
                             size_t tag_length);
int MASK_ENTRY(maskpass_aes_cmac_verify)(maskpass_aes_cmac *ctx,
                                         size_t ctx_stride, const uint8_t *tag,
                                         size_t tag_length);

#ifdef __cplusplus
}
#endif

#endif
