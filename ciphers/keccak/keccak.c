/* keccak.c - the permutation Keccak-f[1600] of FIPS 202.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#include <maskpass/ciphers/keccak.h>
#include <maskpass/mask.h>

#include "rounds.h"

MASKED void maskpass_keccak_permute(MASK_SECRET uint64_t state[static 25]) {
  halves a[25];
  for (int i = 0; i < 25; ++i)
    a[i] = interleave(state[i]);
  keccak_rounds(a);
  for (int i = 0; i < 25; ++i)
    state[i] = deinterleave(a[i]);
}
