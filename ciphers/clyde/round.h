/* round.h - Clyde-128's S-box and round constants.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_CLYDE_ROUND_H
#define MASKPASS_CIPHERS_CLYDE_ROUND_H

#include <stdint.h>

/* Bit i goes to bit 0 of row i. */
static const uint8_t clyde_constants[12] = {0x1, 0x2, 0x4, 0x8, 0x3, 0x6,
                                            0xC, 0xB, 0x5, 0xA, 0x7, 0xE};

static inline void clyde_sbox(uint32_t x[static 4]) {
  const uint32_t y1 = x[2] ^ (x[0] & x[1]);
  const uint32_t y0 = x[1] ^ (x[0] & x[3]);
  x[2] = x[3] ^ (y0 & y1);
  x[3] = x[0] ^ (y1 & x[3]);
  x[0] = y0;
  x[1] = y1;
}

#endif
