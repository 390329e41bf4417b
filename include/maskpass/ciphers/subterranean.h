/* subterranean.h - blank(8) of Subterranean 2.0.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_SUBTERRANEAN_H
#define MASKPASS_CIPHERS_SUBTERRANEAN_H

#include <maskpass/ciphers/slices.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Eight rounds, each with its padding bit. Slice i is bit i of the state. */
#define maskpass_subterranean_blank_bitsliced                                  \
  MASKPASS_WITH_LANES(maskpass_subterranean_blank_bitsliced)
void maskpass_subterranean_blank_bitsliced(maskpass_lanes state[257]);
void MASK_ENTRY(maskpass_subterranean_blank_bitsliced)(maskpass_lanes *state,
                                                       size_t state_stride);

#ifdef __cplusplus
}
#endif

#endif
