/* aes_2.h - AES-128 encryption (FIPS 197), two blocks per call.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_AES_2_H
#define MASKPASS_CIPHERS_AES_2_H

#include <maskpass/shares.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The layout of the round keys is the library's own, and not that of aes.h. */
void maskpass_aes128x2_expand_key(uint32_t round_keys[88],
                                  const uint8_t key[16]);
void MASK_ENTRY(maskpass_aes128x2_expand_key)(uint32_t *round_keys,
                                              size_t round_keys_stride,
                                              const uint8_t *key,
                                              size_t key_stride);

/* In place, each block by itself and both under the one key. */
void maskpass_aes128x2_encrypt(uint8_t blocks[32],
                               const uint32_t round_keys[88]);
void MASK_ENTRY(maskpass_aes128x2_encrypt)(uint8_t *blocks,
                                           size_t blocks_stride,
                                           const uint32_t *round_keys,
                                           size_t round_keys_stride);

#ifdef __cplusplus
}
#endif

#endif
