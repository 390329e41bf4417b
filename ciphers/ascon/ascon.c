/* ascon.c - the permutation Ascon-p[12] of NIST SP 800-232.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#include <maskpass/ciphers/ascon.h>
#include <maskpass/mask.h>

#include "rounds.h"

MASKED void maskpass_ascon_permute(MASK_SECRET uint64_t state[static 5]) {
  halves s[5];
  for (int i = 0; i < 5; ++i)
    s[i] = interleave(state[i]);
  ascon_rounds(s, 12);
  for (int i = 0; i < 5; ++i)
    state[i] = deinterleave(s[i]);
}
