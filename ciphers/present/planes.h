/* planes.h - the PRESENT state as four planes.
 *
 * The state is four planes of sixteen bits, one for each bit of a nibble. Write
 * a bit's position as three digits in base 4: the permutation rotates them.
 * Exchanging the plane's number with the low digit in odd rounds, and with the
 * high digit in even ones, has the same effect every two rounds (Reis, Aranha
 * and Lopez, CHES 2017). The round keys are stored in the matching order.
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_PRESENT_PLANES_H
#define MASKPASS_CIPHERS_PRESENT_PLANES_H

#include "../common/present_sbox.h"

DEFINE_PRESENT_SBOX(uint16_t)

static inline void swap_between(uint16_t *a, uint16_t *b, uint16_t mask,
                                int n) {
  const uint16_t t = (*b ^ *a >> n) & mask;
  *b ^= t;
  *a ^= t << n;
}

static inline void exchange_low_digit(uint16_t s[static 4]) {
  swap_between(&s[0], &s[1], 0x5555, 1);
  swap_between(&s[2], &s[3], 0x5555, 1);
  swap_between(&s[0], &s[2], 0x3333, 2);
  swap_between(&s[1], &s[3], 0x3333, 2);
}

static inline void exchange_high_digit(uint16_t s[static 4]) {
  swap_between(&s[0], &s[1], 0x0F0F, 4);
  swap_between(&s[2], &s[3], 0x0F0F, 4);
  swap_between(&s[0], &s[2], 0x00FF, 8);
  swap_between(&s[1], &s[3], 0x00FF, 8);
}

/* s[0] gets the least significant of `count` big-endian halfwords. */
static inline void load(uint16_t *s, const uint8_t *bytes, int count) {
  for (int i = 0; i < count; ++i)
    s[count - 1 - i] = (uint16_t)(bytes[2 * i] << 8 | bytes[2 * i + 1]);
}

#endif
