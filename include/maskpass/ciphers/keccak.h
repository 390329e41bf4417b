/* keccak.h - the permutation Keccak-f[1600] of FIPS 202.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_KECCAK_H
#define MASKPASS_CIPHERS_KECCAK_H

#include <maskpass/shares.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Lane (x, y) is word x + 5y. */
void maskpass_keccak_permute(uint64_t state[25]);
void MASK_ENTRY(maskpass_keccak_permute)(uint64_t *state, size_t state_stride);

/* Faster: words 2i and 2i + 1 hold the even and the odd bits of lane i. */
void maskpass_keccak_permute_interleaved(uint32_t state[50]);
void MASK_ENTRY(maskpass_keccak_permute_interleaved)(uint32_t *state,
                                                     size_t state_stride);

#ifdef __cplusplus
}
#endif

#endif
