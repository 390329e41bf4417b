/* chacha20_poly1305.h - the AEAD of RFC 8439.
 *
 * Never encrypt twice under one key and nonce.
 * modes.h has the rules that all modes share.
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_CHACHA20_POLY1305_H
#define MASKPASS_CIPHERS_CHACHA20_POLY1305_H

#include <maskpass/ciphers/modes.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  uint32_t key[8], r[4], s[4], hash[5], stream[16];
  MASK_PUBLIC uint32_t nonce[3], block[4], used, has_hash;
  MASK_PUBLIC maskpass_aead_progress progress;
} maskpass_chacha20_poly1305;
MASK_CONTEXT(maskpass_chacha20_poly1305, maskpass_chacha20_poly1305);

/* The key has 32 bytes. */
int maskpass_chacha20_poly1305_init(maskpass_chacha20_poly1305 *ctx,
                                    const uint8_t *key, size_t key_length);
int MASK_ENTRY(maskpass_chacha20_poly1305_init)(maskpass_chacha20_poly1305 *ctx,
                                                size_t ctx_stride,
                                                const uint8_t *key,
                                                size_t key_stride,
                                                size_t key_length);

/* Begins a message of up to 2^38 - 64 bytes, and drops any unfinished one. The
 * nonce has 12 bytes. */
int maskpass_chacha20_poly1305_start(maskpass_chacha20_poly1305 *ctx,
                                     int action, const uint8_t *nonce,
                                     size_t nonce_length);
int MASK_ENTRY(maskpass_chacha20_poly1305_start)(
    maskpass_chacha20_poly1305 *ctx, size_t ctx_stride, int action,
    const uint8_t *nonce, size_t nonce_length);

/* Takes associated data. All of it comes before the text. */
int maskpass_chacha20_poly1305_aad(maskpass_chacha20_poly1305 *ctx,
                                   const uint8_t *aad, size_t length);
int MASK_ENTRY(maskpass_chacha20_poly1305_aad)(maskpass_chacha20_poly1305 *ctx,
                                               size_t ctx_stride,
                                               const uint8_t *aad,
                                               size_t length);

/* Takes text, and writes as many bytes. In the first pass of
 * MASKPASS_VERIFY_THEN_DECRYPT it writes nothing, and `out` must be null. */
int maskpass_chacha20_poly1305_update(maskpass_chacha20_poly1305 *ctx,
                                      uint8_t *out, const uint8_t *in,
                                      size_t length);
int MASK_ENTRY(maskpass_chacha20_poly1305_update)(
    maskpass_chacha20_poly1305 *ctx, size_t ctx_stride, uint8_t *out,
    const uint8_t *in, size_t length);

/* As update, to encrypt a plaintext that is in shares. */
int maskpass_chacha20_poly1305_wrap(maskpass_chacha20_poly1305 *ctx,
                                    uint8_t *out, const uint8_t *in,
                                    size_t length);
int MASK_ENTRY(maskpass_chacha20_poly1305_wrap)(maskpass_chacha20_poly1305 *ctx,
                                                size_t ctx_stride, uint8_t *out,
                                                const uint8_t *in,
                                                size_t in_stride,
                                                size_t length);

/* As update, to decrypt into shares. */
int maskpass_chacha20_poly1305_unwrap(maskpass_chacha20_poly1305 *ctx,
                                      uint8_t *out, const uint8_t *in,
                                      size_t length);
int MASK_ENTRY(maskpass_chacha20_poly1305_unwrap)(
    maskpass_chacha20_poly1305 *ctx, size_t ctx_stride, uint8_t *out,
    size_t out_stride, const uint8_t *in, size_t length);

/* Ends an encryption. The tag has 16 bytes. */
int maskpass_chacha20_poly1305_final(maskpass_chacha20_poly1305 *ctx,
                                     uint8_t *tag, size_t tag_length);
int MASK_ENTRY(maskpass_chacha20_poly1305_final)(
    maskpass_chacha20_poly1305 *ctx, size_t ctx_stride, uint8_t *tag,
    size_t tag_length);

/* Ends a decryption, or its first pass. It compares the tag in shares. */
int maskpass_chacha20_poly1305_verify(maskpass_chacha20_poly1305 *ctx,
                                      const uint8_t *tag, size_t tag_length);
int MASK_ENTRY(maskpass_chacha20_poly1305_verify)(
    maskpass_chacha20_poly1305 *ctx, size_t ctx_stride, const uint8_t *tag,
    size_t tag_length);

/* Encrypts a whole message. `ctx` is an array of MASK_SHARES, with a key. */
static inline int maskpass_chacha20_poly1305_seal(
    maskpass_chacha20_poly1305 *ctx, uint8_t *out, uint8_t *tag,
    size_t tag_length, const uint8_t *in, size_t length, const uint8_t *nonce,
    size_t nonce_length, const uint8_t *aad, size_t aad_length) {
  int status = MASK_ENTRY(maskpass_chacha20_poly1305_start)(
      ctx, sizeof *ctx, MASKPASS_ENCRYPT, nonce, nonce_length);
  if (status == MASKPASS_OK)
    status = MASK_ENTRY(maskpass_chacha20_poly1305_aad)(ctx, sizeof *ctx, aad,
                                                        aad_length);
  if (status == MASKPASS_OK)
    status = MASK_ENTRY(maskpass_chacha20_poly1305_update)(ctx, sizeof *ctx,
                                                           out, in, length);
  if (status == MASKPASS_OK)
    status = MASK_ENTRY(maskpass_chacha20_poly1305_final)(ctx, sizeof *ctx, tag,
                                                          tag_length);
  return status;
}

/* Decrypts a whole message. It writes nothing unless the tag is right. */
static inline int maskpass_chacha20_poly1305_open(
    maskpass_chacha20_poly1305 *ctx, uint8_t *out, const uint8_t *tag,
    size_t tag_length, const uint8_t *in, size_t length, const uint8_t *nonce,
    size_t nonce_length, const uint8_t *aad, size_t aad_length) {
  int status = MASK_ENTRY(maskpass_chacha20_poly1305_start)(
      ctx, sizeof *ctx, MASKPASS_VERIFY_THEN_DECRYPT, nonce, nonce_length);
  if (status == MASKPASS_OK)
    status = MASK_ENTRY(maskpass_chacha20_poly1305_aad)(ctx, sizeof *ctx, aad,
                                                        aad_length);
  if (status == MASKPASS_OK)
    status = MASK_ENTRY(maskpass_chacha20_poly1305_update)(ctx, sizeof *ctx,
                                                           NULL, in, length);
  if (status == MASKPASS_OK)
    status = MASK_ENTRY(maskpass_chacha20_poly1305_verify)(ctx, sizeof *ctx,
                                                           tag, tag_length);
  if (status == MASKPASS_OK)
    status = MASK_ENTRY(maskpass_chacha20_poly1305_update)(ctx, sizeof *ctx,
                                                           out, in, length);
  return status;
}

#ifdef __cplusplus
}
#endif

#endif
