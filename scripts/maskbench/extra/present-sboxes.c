/* present-sboxes.c - the sixteen S-boxes of one round of PRESENT.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#include "sboxes.h"

#include <maskpass/mask.h>

MASKED void present_sboxes(MASK_SECRET uint32_t state[static 2]) {
  for (int i = 0; i < 2; i++)
    state[i] = present_substitute(state[i]);
}
