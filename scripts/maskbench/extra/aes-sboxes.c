/* aes-sboxes.c - the sixteen S-boxes of one round of AES.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#include "sboxes.h"

#include <maskpass/mask.h>

MASKED void aes_sboxes(MASK_SECRET uint32_t state[static 4]) {
  for (int i = 0; i < 4; i++)
    state[i] = aes_substitute(state[i]);
}
