/* planes.h - the AES state as eight planes of sixteen bits.
 *
 * Bit 4 * row + column of plane i is bit i of that cell. The state is
 * fixsliced, after Adomnicai and Peyrin (TCHES 2021): ShiftRows is left out, so
 * after r rounds each row lags by r * row columns. MixColumns and the round
 * keys allow for that.
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_AES_PLANES_H
#define MASKPASS_CIPHERS_AES_PLANES_H

#include "../common/words.h"
#include "field.h"

/* Each step exchanges a bit of the word's number with a bit of the position.
 * Together they turn four columns into four pairs of planes. */
static const struct {
  uint32_t mask;
  uint8_t distance, partner;
} aes_transposition[5] = {{0x55555555, 1, 1},
                          {0x33333333, 2, 2},
                          {0x0000FFFF, 16, 1},
                          {0x00FF00FF, 8, 1},
                          {0x0F0F0F0F, 4, 1}};

static inline void aes_transpose_step(uint32_t w[static 4], int step) {
  const int partner = aes_transposition[step].partner;
  for (int i = 0; i < 4; ++i)
    if (!(i & partner))
      swap_between(&w[i], &w[i + partner], aes_transposition[step].mask,
                   aes_transposition[step].distance);
}

static inline void aes_load(uint16_t s[static 8],
                            const uint8_t bytes[static 16]) {
  uint32_t w[4];
  for (int i = 0; i < 4; ++i)
    w[i] = load_le32(bytes + 4 * i);
  for (int step = 0; step < 5; ++step)
    aes_transpose_step(w, step);
  for (int i = 0; i < 8; ++i)
    s[i] = (uint16_t)(w[(i & 2) + i / 4] >> 16 * (i & 1));
}

static inline void aes_store(uint8_t bytes[static 16],
                             const uint16_t s[static 8]) {
  uint32_t w[4];
  for (int i = 0; i < 8; i += 2)
    w[(i & 2) + i / 4] = s[i] | (uint32_t)s[i + 1] << 16;
  for (int step = 4; step >= 0; --step)
    aes_transpose_step(w, step);
  for (int i = 0; i < 4; ++i)
    store_le32(bytes + 4 * i, w[i]);
}

static inline uint16_t aes_shift_rows(uint16_t x, unsigned times) {
  if (times & 1) {
    x = (uint16_t)swap_bits(x, 0x3300, 2);
    x = (x & 0x0F0F) | (rotr_fields(x, 4, 1) & 0xF0F0);
  }
  if (times & 2)
    x = (uint16_t)swap_bits(x, 0x3030, 2);
  return x;
}

/* Two copies of a plane, on which a rotation of the word rotates the rows. */
static inline uint32_t aes_doubled(uint16_t x) { return x | (uint32_t)x << 16; }

/* Gives each cell of a doubled plane the one `rows` below it in its column. */
static inline uint32_t aes_below(uint32_t x, unsigned rows, unsigned lag) {
  const unsigned columns = rows * lag % 4;
  const uint32_t near = 0x11111111U * (0xFU >> columns);
  return (rotr(x, 4 * rows + columns) & near) |
         (rotr(x, 4 * rows + columns - 4) & ~near);
}

ALWAYS_INLINE void aes_mix_columns(uint32_t x[static 8], unsigned lag) {
  uint32_t sum[8];
  for (int i = 0; i < 8; ++i) {
    const uint32_t below = aes_below(x[i], 1, lag);
    sum[i] = x[i] ^ below;
    x[i] = below ^ aes_below(sum[i], 2, lag);
  }
  aes_times_two(sum);
  for (int i = 0; i < 8; ++i)
    x[i] ^= sum[i];
}

static inline void aes_add_key(uint16_t s[static 8],
                               const uint16_t key[static 8]) {
  for (int i = 0; i < 8; ++i)
    s[i] ^= key[i];
}

#endif
