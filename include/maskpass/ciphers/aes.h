/* aes.h - AES-128 (FIPS 197), one block per call.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_AES_H
#define MASKPASS_CIPHERS_AES_H

#include <maskpass/shares.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The round keys serve both directions. Their layout is the library's own. */
void maskpass_aes128_expand_key(uint16_t round_keys[88], const uint8_t key[16]);
void MASK_ENTRY(maskpass_aes128_expand_key)(uint16_t *round_keys,
                                            size_t round_keys_stride,
                                            const uint8_t *key,
                                            size_t key_stride);

/* In place. */
void maskpass_aes128_encrypt(uint8_t block[16], const uint16_t round_keys[88]);
void MASK_ENTRY(maskpass_aes128_encrypt)(uint8_t *block, size_t block_stride,
                                         const uint16_t *round_keys,
                                         size_t round_keys_stride);

/* In place. */
void maskpass_aes128_decrypt(uint8_t block[16], const uint16_t round_keys[88]);
void MASK_ENTRY(maskpass_aes128_decrypt)(uint8_t *block, size_t block_stride,
                                         const uint16_t *round_keys,
                                         size_t round_keys_stride);

#ifdef __cplusplus
}
#endif

#endif
