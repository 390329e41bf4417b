/* field.h - doubling in AES's field, and the round constants.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_AES_FIELD_H
#define MASKPASS_CIPHERS_AES_FIELD_H

#include <stdint.h>

static const uint8_t aes_constants[10] = {0x01, 0x02, 0x04, 0x08, 0x10,
                                          0x20, 0x40, 0x80, 0x1B, 0x36};

/* Multiplies every cell by 2 in GF(256). x[i] holds bit i of each. */
static inline void aes_times_two(uint32_t x[static 8]) {
  const uint32_t top = x[7];
  for (int i = 7; i > 0; --i)
    x[i] = 0x1B >> i & 1 ? x[i - 1] ^ top : x[i - 1];
  x[0] = top;
}

#endif
