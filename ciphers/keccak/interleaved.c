/* interleaved.c - Keccak-f[1600] on a state that stays bit-interleaved.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#include <maskpass/ciphers/keccak.h>
#include <maskpass/mask.h>

#include "rounds.h"

MASKED void
maskpass_keccak_permute_interleaved(MASK_SECRET uint32_t state[static 50]) {
  halves a[25];
  for (int i = 0; i < 25; ++i)
    a[i] = (halves){state[2 * i], state[2 * i + 1]};
  keccak_rounds(a);
  for (int i = 0; i < 25; ++i) {
    state[2 * i] = a[i].even;
    state[2 * i + 1] = a[i].odd;
  }
}
