/* planes.h - two AES states as eight planes of 32 bits.
 *
 * Bit 8 * row + 2 * column + block of plane i is bit i of that cell. The state
 * is fixsliced, after Adomnicai and Peyrin (TCHES 2021): ShiftRows is left out,
 * so after r rounds each row lags by r * row columns.
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_AES_2_PLANES_H
#define MASKPASS_CIPHERS_AES_2_PLANES_H

#define AES_PLANE uint32_t
#include "../aes/field.h"
#include "../aes/sbox.h"
#include "../common/words.h"

/* Turns the columns, word 2 * column + block, into the planes, and back. Each
 * step exchanges a bit of the word's number with a bit of the position. */
ALWAYS_INLINE void aes2_transpose(uint32_t w[static 8]) {
  static const uint32_t masks[3] = {0x55555555, 0x33333333, 0x0F0F0F0F};
  for (int step = 0; step < 3; ++step)
    for (int i = 0; i < 8; ++i)
      if (!(i >> step & 1))
        swap_between(&w[i], &w[i + (1 << step)], masks[step], 1 << step);
}

/* Gives each cell the one `rows` below it and `columns` to its right. */
static inline uint32_t aes2_neighbour(uint32_t x, unsigned rows,
                                      unsigned columns) {
  const uint32_t near = 0x01010101U * (0xFFU >> 2 * columns);
  return (rotr(x, 8 * rows + 2 * columns) & near) |
         (rotr(x, 8 * rows + 2 * columns - 8) & ~near);
}

/* Rotates row r to the left by r * times columns. */
static inline uint32_t aes2_shift_rows(uint32_t x, unsigned times) {
  if (times & 1) {
    x = swap_bits(x, 0x0F0F0000, 4);
    x = (x & 0x00FF00FF) | (rotr_fields(x, 8, 2) & 0xFF00FF00);
  }
  if (times & 2)
    x = swap_bits(x, 0x0F000F00, 4);
  return x;
}

ALWAYS_INLINE void aes2_mix_columns(uint32_t s[static 8], unsigned lag) {
  uint32_t sum[8];
  for (int i = 0; i < 8; ++i) {
    const uint32_t below = aes2_neighbour(s[i], 1, lag);
    sum[i] = s[i] ^ below;
    s[i] = below ^ aes2_neighbour(sum[i], 2, 2 * lag % 4);
  }
  aes_times_two(sum);
  for (int i = 0; i < 8; ++i)
    s[i] ^= sum[i];
}

#endif
