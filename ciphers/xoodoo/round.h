/* round.h - Xoodoo's S-box and round constants.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_XOODOO_ROUND_H
#define MASKPASS_CIPHERS_XOODOO_ROUND_H

#include <stdint.h>

static const uint16_t xoodoo_constants[12] = {0x058, 0x038, 0x3C0, 0x0D0,
                                              0x120, 0x014, 0x060, 0x02C,
                                              0x380, 0x0F0, 0x1A0, 0x012};

/* Chi on every column of three words. */
static inline void xoodoo_chi(uint32_t *a, uint32_t *b, uint32_t *c) {
  const uint32_t x = *a, y = *b, z = *c;
  *a ^= ~y & z;
  *b ^= ~z & x;
  *c ^= ~x & y;
}

#endif
