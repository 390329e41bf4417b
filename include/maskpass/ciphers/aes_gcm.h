/* aes_gcm.h - GCM with AES-128 and AES-256 (NIST SP 800-38D).
 *
 * Never encrypt twice under one key and nonce.
 * modes.h has the rules that all modes share.
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_AES_GCM_H
#define MASKPASS_CIPHERS_AES_GCM_H

#include <maskpass/ciphers/modes.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  maskpass_aes_key key;
  uint32_t hash_key[16], hash[4], counter[4], tag_mask[4], stream[8];
  MASK_PUBLIC uint32_t block[4], used;
  MASK_PUBLIC maskpass_aead_progress progress;
} maskpass_aes_gcm;
MASK_CONTEXT(maskpass_aes_gcm, maskpass_aes_gcm);

/* The key has 16 or 32 bytes. */
int maskpass_aes_gcm_init(maskpass_aes_gcm *ctx, const uint8_t *key,
                          size_t key_length);
int MASK_ENTRY(maskpass_aes_gcm_init)(maskpass_aes_gcm *ctx, size_t ctx_stride,
                                      const uint8_t *key, size_t key_stride,
                                      size_t key_length);

/* Begins a message of up to 2^36 - 32 bytes, and drops any unfinished one. The
 * nonce should have 12 bytes, but may have any number from 1. */
int maskpass_aes_gcm_start(maskpass_aes_gcm *ctx, int action,
                           const uint8_t *nonce, size_t nonce_length);
int MASK_ENTRY(maskpass_aes_gcm_start)(maskpass_aes_gcm *ctx, size_t ctx_stride,
                                       int action, const uint8_t *nonce,
                                       size_t nonce_length);

/* Takes associated data. All of it comes before the text. */
int maskpass_aes_gcm_aad(maskpass_aes_gcm *ctx, const uint8_t *aad,
                         size_t length);
int MASK_ENTRY(maskpass_aes_gcm_aad)(maskpass_aes_gcm *ctx, size_t ctx_stride,
                                     const uint8_t *aad, size_t length);

/* Takes text, and writes as many bytes. In the first pass of
 * MASKPASS_VERIFY_THEN_DECRYPT it writes nothing, and `out` must be null. */
int maskpass_aes_gcm_update(maskpass_aes_gcm *ctx, uint8_t *out,
                            const uint8_t *in, size_t length);
int MASK_ENTRY(maskpass_aes_gcm_update)(maskpass_aes_gcm *ctx,
                                        size_t ctx_stride, uint8_t *out,
                                        const uint8_t *in, size_t length);

/* As update, to encrypt a plaintext that is in shares. */
int maskpass_aes_gcm_wrap(maskpass_aes_gcm *ctx, uint8_t *out,
                          const uint8_t *in, size_t length);
int MASK_ENTRY(maskpass_aes_gcm_wrap)(maskpass_aes_gcm *ctx, size_t ctx_stride,
                                      uint8_t *out, const uint8_t *in,
                                      size_t in_stride, size_t length);

/* As update, to decrypt into shares. */
int maskpass_aes_gcm_unwrap(maskpass_aes_gcm *ctx, uint8_t *out,
                            const uint8_t *in, size_t length);
int MASK_ENTRY(maskpass_aes_gcm_unwrap)(maskpass_aes_gcm *ctx,
                                        size_t ctx_stride, uint8_t *out,
                                        size_t out_stride, const uint8_t *in,
                                        size_t length);

/* Ends an encryption. A tag has 12 to 16 bytes, or 8 or 4 within the limits
 * of the standard's appendix C. */
int maskpass_aes_gcm_final(maskpass_aes_gcm *ctx, uint8_t *tag,
                           size_t tag_length);
int MASK_ENTRY(maskpass_aes_gcm_final)(maskpass_aes_gcm *ctx, size_t ctx_stride,
                                       uint8_t *tag, size_t tag_length);

/* Ends a decryption, or its first pass. It compares the tag in shares. */
int maskpass_aes_gcm_verify(maskpass_aes_gcm *ctx, const uint8_t *tag,
                            size_t tag_length);
int MASK_ENTRY(maskpass_aes_gcm_verify)(maskpass_aes_gcm *ctx,
                                        size_t ctx_stride, const uint8_t *tag,
                                        size_t tag_length);

/* Encrypts a whole message. `ctx` is an array of MASK_SHARES, with a key. */
static inline int maskpass_aes_gcm_seal(maskpass_aes_gcm *ctx, uint8_t *out,
                                        uint8_t *tag, size_t tag_length,
                                        const uint8_t *in, size_t length,
                                        const uint8_t *nonce,
                                        size_t nonce_length, const uint8_t *aad,
                                        size_t aad_length) {
  int status = MASK_ENTRY(maskpass_aes_gcm_start)(
      ctx, sizeof *ctx, MASKPASS_ENCRYPT, nonce, nonce_length);
  if (status == MASKPASS_OK)
    status =
        MASK_ENTRY(maskpass_aes_gcm_aad)(ctx, sizeof *ctx, aad, aad_length);
  if (status == MASKPASS_OK)
    status =
        MASK_ENTRY(maskpass_aes_gcm_update)(ctx, sizeof *ctx, out, in, length);
  if (status == MASKPASS_OK)
    status =
        MASK_ENTRY(maskpass_aes_gcm_final)(ctx, sizeof *ctx, tag, tag_length);
  return status;
}

/* Decrypts a whole message. It writes nothing unless the tag is right. */
static inline int maskpass_aes_gcm_open(maskpass_aes_gcm *ctx, uint8_t *out,
                                        const uint8_t *tag, size_t tag_length,
                                        const uint8_t *in, size_t length,
                                        const uint8_t *nonce,
                                        size_t nonce_length, const uint8_t *aad,
                                        size_t aad_length) {
  int status = MASK_ENTRY(maskpass_aes_gcm_start)(
      ctx, sizeof *ctx, MASKPASS_VERIFY_THEN_DECRYPT, nonce, nonce_length);
  if (status == MASKPASS_OK)
    status =
        MASK_ENTRY(maskpass_aes_gcm_aad)(ctx, sizeof *ctx, aad, aad_length);
  if (status == MASKPASS_OK)
    status =
        MASK_ENTRY(maskpass_aes_gcm_update)(ctx, sizeof *ctx, NULL, in, length);
  if (status == MASKPASS_OK)
    status =
        MASK_ENTRY(maskpass_aes_gcm_verify)(ctx, sizeof *ctx, tag, tag_length);
  if (status == MASKPASS_OK)
    status =
        MASK_ENTRY(maskpass_aes_gcm_update)(ctx, sizeof *ctx, out, in, length);
  return status;
}

#ifdef __cplusplus
}
#endif

#endif
