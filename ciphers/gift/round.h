/* round.h - GIFT-128's S-box.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_GIFT_ROUND_H
#define MASKPASS_CIPHERS_GIFT_ROUND_H

#include <stdint.h>

static inline void gift_sbox(uint32_t x[static 4]) {
  const uint32_t a = x[1] ^ (x[0] & x[2]);
  const uint32_t y3 = x[0] ^ (a & x[3]);
  const uint32_t b = x[2] ^ (y3 | a);
  const uint32_t d = x[3] ^ b;
  x[0] = ~d;
  x[1] = a ^ d;
  x[2] = b ^ (y3 & x[1]);
  x[3] = y3;
}

#endif
