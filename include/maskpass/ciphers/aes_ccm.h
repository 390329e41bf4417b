/* aes_ccm.h - CCM with AES-128 and AES-256 (NIST SP 800-38C).
 *
 * Never encrypt twice under one key and nonce.
 * modes.h has the rules that all modes share.
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_AES_CCM_H
#define MASKPASS_CIPHERS_AES_CCM_H

#include <maskpass/ciphers/modes.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  maskpass_aes_key key;
  uint32_t blocks[8];
  MASK_PUBLIC uint32_t counter[4], used, tag_bytes, reserved;
  MASK_PUBLIC uint64_t aad_total;
  MASK_PUBLIC maskpass_aead_progress progress;
} maskpass_aes_ccm;
MASK_CONTEXT(maskpass_aes_ccm, maskpass_aes_ccm);

/* The key has 16 or 32 bytes. */
int maskpass_aes_ccm_init(maskpass_aes_ccm *ctx, const uint8_t *key,
                          size_t key_length);
int MASK_ENTRY(maskpass_aes_ccm_init)(maskpass_aes_ccm *ctx, size_t ctx_stride,
                                      const uint8_t *key, size_t key_stride,
                                      size_t key_length);

/* Begins a message, and drops any unfinished one. The later calls must add up
 * to the lengths given here. The nonce has n = 7 to 13 bytes, the text fewer
 * than 256^(15 - n), and the tag 4, 6, 8, 10, 12, 14 or 16. */
int maskpass_aes_ccm_start(maskpass_aes_ccm *ctx, int action,
                           const uint8_t *nonce, size_t nonce_length,
                           size_t aad_length, size_t text_length,
                           size_t tag_length);
int MASK_ENTRY(maskpass_aes_ccm_start)(maskpass_aes_ccm *ctx, size_t ctx_stride,
                                       int action, const uint8_t *nonce,
                                       size_t nonce_length, size_t aad_length,
                                       size_t text_length, size_t tag_length);

/* Takes associated data. All of it comes before the text. */
int maskpass_aes_ccm_aad(maskpass_aes_ccm *ctx, const uint8_t *aad,
                         size_t length);
int MASK_ENTRY(maskpass_aes_ccm_aad)(maskpass_aes_ccm *ctx, size_t ctx_stride,
                                     const uint8_t *aad, size_t length);

/* Takes text, and writes as many bytes. In the first pass of
 * MASKPASS_VERIFY_THEN_DECRYPT it writes nothing, and `out` must be null. */
int maskpass_aes_ccm_update(maskpass_aes_ccm *ctx, uint8_t *out,
                            const uint8_t *in, size_t length);
int MASK_ENTRY(maskpass_aes_ccm_update)(maskpass_aes_ccm *ctx,
                                        size_t ctx_stride, uint8_t *out,
                                        const uint8_t *in, size_t length);

/* As update, to encrypt a plaintext that is in shares. */
int maskpass_aes_ccm_wrap(maskpass_aes_ccm *ctx, uint8_t *out,
                          const uint8_t *in, size_t length);
int MASK_ENTRY(maskpass_aes_ccm_wrap)(maskpass_aes_ccm *ctx, size_t ctx_stride,
                                      uint8_t *out, const uint8_t *in,
                                      size_t in_stride, size_t length);

/* As update, to decrypt into shares. */
int maskpass_aes_ccm_unwrap(maskpass_aes_ccm *ctx, uint8_t *out,
                            const uint8_t *in, size_t length);
int MASK_ENTRY(maskpass_aes_ccm_unwrap)(maskpass_aes_ccm *ctx,
                                        size_t ctx_stride, uint8_t *out,
                                        size_t out_stride, const uint8_t *in,
                                        size_t length);

/* Ends an encryption. The tag has the length that was given at the start. */
int maskpass_aes_ccm_final(maskpass_aes_ccm *ctx, uint8_t *tag,
                           size_t tag_length);
int MASK_ENTRY(maskpass_aes_ccm_final)(maskpass_aes_ccm *ctx, size_t ctx_stride,
                                       uint8_t *tag, size_t tag_length);

/* Ends a decryption, or its first pass. It compares the tag in shares. */
int maskpass_aes_ccm_verify(maskpass_aes_ccm *ctx, const uint8_t *tag,
                            size_t tag_length);
int MASK_ENTRY(maskpass_aes_ccm_verify)(maskpass_aes_ccm *ctx,
                                        size_t ctx_stride, const uint8_t *tag,
                                        size_t tag_length);

/* Encrypts a whole message. `ctx` is an array of MASK_SHARES, with a key. */
static inline int maskpass_aes_ccm_seal(maskpass_aes_ccm *ctx, uint8_t *out,
                                        uint8_t *tag, size_t tag_length,
                                        const uint8_t *in, size_t length,
                                        const uint8_t *nonce,
                                        size_t nonce_length, const uint8_t *aad,
                                        size_t aad_length) {
  int status = MASK_ENTRY(maskpass_aes_ccm_start)(
      ctx, sizeof *ctx, MASKPASS_ENCRYPT, nonce, nonce_length, aad_length,
      length, tag_length);
  if (status == MASKPASS_OK)
    status =
        MASK_ENTRY(maskpass_aes_ccm_aad)(ctx, sizeof *ctx, aad, aad_length);
  if (status == MASKPASS_OK)
    status =
        MASK_ENTRY(maskpass_aes_ccm_update)(ctx, sizeof *ctx, out, in, length);
  if (status == MASKPASS_OK)
    status =
        MASK_ENTRY(maskpass_aes_ccm_final)(ctx, sizeof *ctx, tag, tag_length);
  return status;
}

/* Decrypts a whole message. It writes nothing unless the tag is right. */
static inline int maskpass_aes_ccm_open(maskpass_aes_ccm *ctx, uint8_t *out,
                                        const uint8_t *tag, size_t tag_length,
                                        const uint8_t *in, size_t length,
                                        const uint8_t *nonce,
                                        size_t nonce_length, const uint8_t *aad,
                                        size_t aad_length) {
  int status = MASK_ENTRY(maskpass_aes_ccm_start)(
      ctx, sizeof *ctx, MASKPASS_VERIFY_THEN_DECRYPT, nonce, nonce_length,
      aad_length, length, tag_length);
  if (status == MASKPASS_OK)
    status =
        MASK_ENTRY(maskpass_aes_ccm_aad)(ctx, sizeof *ctx, aad, aad_length);
  if (status == MASKPASS_OK)
    status =
        MASK_ENTRY(maskpass_aes_ccm_update)(ctx, sizeof *ctx, NULL, in, length);
  if (status == MASKPASS_OK)
    status =
        MASK_ENTRY(maskpass_aes_ccm_verify)(ctx, sizeof *ctx, tag, tag_length);
  if (status == MASKPASS_OK)
    status =
        MASK_ENTRY(maskpass_aes_ccm_update)(ctx, sizeof *ctx, out, in, length);
  return status;
}

#ifdef __cplusplus
}
#endif

#endif
