/* poly1305.h - the arithmetic of Poly1305 (RFC 8439), modulo p = 2^130 - 5.
 *
 * A product h r is a sum of shifted rows, one for each bit of h. To choose
 * between r and 0 takes an AND, but to choose between r and -r takes only XORs.
 * So the bits of h, with a 1 on top, are read as the digits +1 and -1, which
 * spell 2h + 1. For h = 5 = 101:
 *
 *   1 101  ->  +8 +4 -2 +1 = 11,  and  11 r - r = 2 h r.
 *
 * The rows are added without carrying, at one AND for each of four words.
 *
 * h is below 2^131, in five limbs of 26 bits; the last has 27.
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_POLY1305_H
#define MASKPASS_CIPHERS_POLY1305_H

#include "../common/words.h"

enum { LIMB_BITS = 26, LIMB = (1 << LIMB_BITS) - 1 };

ALWAYS_INLINE void poly_to_limbs(uint32_t limbs[static 5],
                                 const uint32_t w[static 4]) {
  limbs[0] = w[0] & LIMB;
  for (int i = 1; i < 4; ++i)
    limbs[i] = (w[i - 1] >> (32 - 6 * i) | w[i] << 6 * i) & LIMB;
  limbs[4] = w[3] >> 8;
}

/* The form of r that poly_step takes: clamped, and doubled. */
static inline void poly_prepare(uint32_t twice_r[static 4],
                                const uint32_t key[static 4]) {
  for (int i = 0; i < 4; ++i)
    twice_r[i] = (key[i] & (i ? 0x0FFFFFFC : 0x0FFFFFFF)) << 1;
}

/* Adds a row to sum + carry, halves that, and gives the bit that drops out.
 *
 * The row is 2r if `bit` is set and else its complement, whose missing 1 goes
 * into the lowest bit of the next row. Each row also has 2^127 added, which
 * keeps it positive. */
ALWAYS_INLINE uint32_t poly_add_row(uint32_t sum[static 4],
                                    uint32_t carry[static 4],
                                    const uint32_t twice_r[static 4],
                                    uint32_t bit, uint32_t bit_before) {
  const uint32_t negated = bit - 1;
  uint32_t total[4];
  for (int i = 0; i < 4; ++i) {
    uint32_t row = twice_r[i] ^ negated;
    if (i == 0)
      row = (row & ~1U) | (bit_before ^ 1);
    if (i == 3)
      row ^= 0x80000000;
    const uint32_t differ = sum[i] ^ carry[i];
    total[i] = differ ^ row;
    carry[i] = sum[i] ^ (differ & (sum[i] ^ row));
  }
  for (int i = 0; i < 4; ++i)
    sum[i] = total[i] >> 1 | (i < 3 ? total[i + 1] << 31 : 0);
  return total[0] & 1;
}

/* h = h r + m, modulo p. m is in limbs, and below 2^129. */
static inline void poly_step(uint32_t h[static 5],
                             const uint32_t twice_r[static 4],
                             const uint32_t m[static 5]) {
  uint32_t r[4], sum[4], carry[4] = {0}, low[5], before = 0;
  for (int i = 0; i < 4; ++i) {
    r[i] = twice_r[i];
    sum[i] = ~r[i];
  }
  sum[3] ^= 0x80000000;

  /* The 132 rows add up to 4 h r, so the first two bits to drop are zero. */
  for (int limb = 0; limb < 5; ++limb) {
    const int rows = limb < 4 ? LIMB_BITS : LIMB_BITS + 2;
    uint32_t bits = h[limb] ^ (limb < 4 ? 0 : 1U << 27), dropped = 0;
    for (int i = 0; i < rows; ++i, bits >>= 1) {
      dropped = dropped >> 1 | poly_add_row(sum, carry, r, bits & 1, before)
                                   << 31;
      before = bits & 1;
    }
    low[limb] = dropped >> (32 - rows);
  }

  /* What is left is the product's part from 2^130 = 5 up, and the 2^127. */
  uint32_t sums[5], carries[5], column = 0;
  poly_to_limbs(sums, sum);
  poly_to_limbs(carries, carry);
  for (int i = 0; i < 5; ++i) {
    const uint32_t bottom =
        (low[i] >> 2 | (i < 4 ? low[i + 1] << 24 : 0)) & LIMB;
    const uint32_t known = m[i] - (i < 4 ? 0 : 5U << 23);
    column = (column >> LIMB_BITS) + bottom + known + sums[i] + carries[i] +
             (sums[i] << 2) + (carries[i] << 2);
    h[i] = column & (i < 4 ? LIMB : 2 * LIMB + 1);
  }
}

/* tag = (h mod p) + s, modulo 2^128. h is below 2p. */
static inline void poly_finish(uint32_t tag[static 4],
                               const uint32_t h[static 5],
                               const uint32_t s[static 4]) {
  /* h >= p if bit 130 of h + 5 is set: it is, or the lower bits overflow. */
  const uint32_t ones = h[1] & h[2] & h[3] & h[4] & (h[0] | 7) & LIMB;
  const uint32_t small = h[0] >> 2 | (h[0] >> 1 & h[0]); /* Bit 0: >= 3 of 7. */
  const uint32_t wraps = (h[4] >> LIMB_BITS | (small & (ones == LIMB))) & 1;

  uint32_t limbs[5], column = (wraps | wraps << 2) << LIMB_BITS;
  poly_to_limbs(limbs, s);
  for (int i = 0; i < 5; ++i) {
    column = (column >> LIMB_BITS) + h[i] + limbs[i];
    limbs[i] = column & LIMB;
  }
  for (int i = 0; i < 4; ++i)
    tag[i] = limbs[i] >> 6 * i | limbs[i + 1] << (LIMB_BITS - 6 * i);
}

#endif
