/* aes_ctr.h - AES-128 and AES-256 in counter mode (NIST SP 800-38A).
 *
 * Nothing is authenticated, and no counter block may come twice under one key.
 * modes.h has the rules that all modes share.
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_AES_CTR_H
#define MASKPASS_CIPHERS_AES_CTR_H

#include <maskpass/ciphers/modes.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  maskpass_aes_key key;
  uint32_t stream[8];
  MASK_PUBLIC uint32_t counter[4], used, phase;
} maskpass_aes_ctr;
MASK_CONTEXT(maskpass_aes_ctr, maskpass_aes_ctr);

/* The key has 16 or 32 bytes. */
int maskpass_aes_ctr_init(maskpass_aes_ctr *ctx, const uint8_t *key,
                          size_t key_length);
int MASK_ENTRY(maskpass_aes_ctr_init)(maskpass_aes_ctr *ctx, size_t ctx_stride,
                                      const uint8_t *key, size_t key_stride,
                                      size_t key_length);

/* The first counter block has 16 bytes. All of it counts up, big-endian. */
int maskpass_aes_ctr_start(maskpass_aes_ctr *ctx, const uint8_t *counter);
int MASK_ENTRY(maskpass_aes_ctr_start)(maskpass_aes_ctr *ctx, size_t ctx_stride,
                                       const uint8_t *counter);

/* Encrypts or decrypts. */
int maskpass_aes_ctr_update(maskpass_aes_ctr *ctx, uint8_t *out,
                            const uint8_t *in, size_t length);
int MASK_ENTRY(maskpass_aes_ctr_update)(maskpass_aes_ctr *ctx,
                                        size_t ctx_stride, uint8_t *out,
                                        const uint8_t *in, size_t length);

/* Encrypts a plaintext that is in shares. */
int maskpass_aes_ctr_wrap(maskpass_aes_ctr *ctx, uint8_t *out,
                          const uint8_t *in, size_t length);
int MASK_ENTRY(maskpass_aes_ctr_wrap)(maskpass_aes_ctr *ctx, size_t ctx_stride,
                                      uint8_t *out, const uint8_t *in,
                                      size_t in_stride, size_t length);

/* Decrypts into shares. */
int maskpass_aes_ctr_unwrap(maskpass_aes_ctr *ctx, uint8_t *out,
                            const uint8_t *in, size_t length);
int MASK_ENTRY(maskpass_aes_ctr_unwrap)(maskpass_aes_ctr *ctx,
                                        size_t ctx_stride, uint8_t *out,
                                        size_t out_stride, const uint8_t *in,
                                        size_t length);

#ifdef __cplusplus
}
#endif

#endif
