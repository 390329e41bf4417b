/* kmac.h - KMAC128 and KMAC256 (NIST SP 800-185).
 *
 * modes.h has the rules that all modes share.
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_KMAC_H
#define MASKPASS_CIPHERS_KMAC_H

#include <maskpass/ciphers/sha3.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct {
  maskpass_sha3 sponge;
  uint32_t keyed[50];
} maskpass_kmac;
MASK_CONTEXT(maskpass_kmac, maskpass_kmac);

/* `strength` is 128 or 256 bits, and the key should be at least as long. The
 * customisation string may be empty. This also begins the first message. */
int maskpass_kmac_init(maskpass_kmac *ctx, unsigned strength,
                       const uint8_t *key, size_t key_length,
                       const uint8_t *custom, size_t custom_length);
int MASK_ENTRY(maskpass_kmac_init)(maskpass_kmac *ctx, size_t ctx_stride,
                                   unsigned strength, const uint8_t *key,
                                   size_t key_stride, size_t key_length,
                                   const uint8_t *custom, size_t custom_length);

/* Begins another message under the same key, and drops any unfinished one. */
int maskpass_kmac_start(maskpass_kmac *ctx);
int MASK_ENTRY(maskpass_kmac_start)(maskpass_kmac *ctx, size_t ctx_stride);

int maskpass_kmac_update(maskpass_kmac *ctx, const uint8_t *data,
                         size_t length);
int MASK_ENTRY(maskpass_kmac_update)(maskpass_kmac *ctx, size_t ctx_stride,
                                     const uint8_t *data, size_t length);

/* For data that is in shares. It may be mixed with public data. */
int maskpass_kmac_update_secret(maskpass_kmac *ctx, const uint8_t *data,
                                size_t length);
int MASK_ENTRY(maskpass_kmac_update_secret)(maskpass_kmac *ctx,
                                            size_t ctx_stride,
                                            const uint8_t *data,
                                            size_t data_stride, size_t length);

/* Each of these three ends the message. A tag has 4 bytes or more. Its length
 * is hashed too, so a short tag is no prefix of a long one. */
int maskpass_kmac_final(maskpass_kmac *ctx, uint8_t *tag, size_t tag_length);
int MASK_ENTRY(maskpass_kmac_final)(maskpass_kmac *ctx, size_t ctx_stride,
                                    uint8_t *tag, size_t tag_length);

/* Leaves the tag in shares, as a derived key must be. */
int maskpass_kmac_final_secret(maskpass_kmac *ctx, uint8_t *tag,
                               size_t tag_length);
int MASK_ENTRY(maskpass_kmac_final_secret)(maskpass_kmac *ctx,
                                           size_t ctx_stride, uint8_t *tag,
                                           size_t tag_stride,
                                           size_t tag_length);

/* Compares in shares. Never let the sender choose `tag_length`. */
int maskpass_kmac_verify(maskpass_kmac *ctx, const uint8_t *tag,
                         size_t tag_length);
int MASK_ENTRY(maskpass_kmac_verify)(maskpass_kmac *ctx, size_t ctx_stride,
                                     const uint8_t *tag, size_t tag_length);

#ifdef __cplusplus
}
#endif

#endif
