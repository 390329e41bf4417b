/* interleaved.c - Ascon-p[12] on a state that stays bit-interleaved.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#include <maskpass/ciphers/ascon.h>
#include <maskpass/mask.h>

#include "rounds.h"

MASKED void
maskpass_ascon_permute_interleaved(MASK_SECRET uint32_t state[static 10]) {
  halves s[5];
  for (int i = 0; i < 5; ++i)
    s[i] = (halves){state[2 * i], state[2 * i + 1]};
  ascon_rounds(s, 12);
  for (int i = 0; i < 5; ++i) {
    state[2 * i] = s[i].even;
    state[2 * i + 1] = s[i].odd;
  }
}
