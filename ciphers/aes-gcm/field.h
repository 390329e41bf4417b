/* field.h - multiplication in GHASH's field, with 81 ANDs of words.
 *
 * Karatsuba's method makes a product of two polynomials from three of half the
 * length: with a = a0 + a1 y and b = b0 + b1 y,
 *
 *   a b = low + (low + high + middle) y + high y^2,
 *   low = a0 b0,  high = a1 b1,  middle = (a0 + a1)(b0 + b1).
 *
 * Three such steps leave 27 products of 16 bits. These are bitsliced, one in
 * each lane of 16 planes, and four more steps on the planes leave 3^4 ANDs.
 * All the rest is linear, which is cheap in shares.
 *
 * An element is four words. GHASH puts the coefficient of x^0 in the top bit of
 * the first byte, so word 3 is the first four bytes, big-endian.
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_AES_GCM_FIELD_H
#define MASKPASS_CIPHERS_AES_GCM_FIELD_H

#include "../common/words.h"

/* Transposes the 16 by 16 bits in the low halves, and those in the high. */
static inline void transpose_halves(uint32_t w[static 16]) {
  static const uint32_t masks[4] = {0x55555555, 0x33333333, 0x0F0F0F0F,
                                    0x00FF00FF};
  /* Two steps at a time, so that four words stay in registers. */
  for (int step = 0; step < 4; step += 2)
    for (int group = 0; group < 4; ++group) {
      const int near = 1 << step, far = 2 << step;
      uint32_t *x = w + (step ? group : 4 * group);
      swap_between(x, x + near, masks[step], near);
      swap_between(x + far, x + far + near, masks[step], near);
      swap_between(x, x + far, masks[step + 1], far);
      swap_between(x + near, x + far + near, masks[step + 1], far);
    }
}

/* Two steps of Karatsuba: the nine factors that stand for four. */
ALWAYS_INLINE void spread_four(uint32_t to[static 9], const uint32_t *from,
                               int stride) {
  for (int i = 0; i < 2; ++i) {
    to[i] = from[i * stride];
    to[3 + i] = from[(2 + i) * stride];
    to[6 + i] = to[i] ^ to[3 + i];
  }
  for (int i = 0; i < 9; i += 3)
    to[i + 2] = to[i] ^ to[i + 1];
}

/* One step back. `parts` is low, high and middle, of 2 * half words each. */
ALWAYS_INLINE void join_three(uint32_t *to, const uint32_t *parts, int half) {
  const uint32_t *low = parts, *high = low + 2 * half;
  const uint32_t *middle = high + 2 * half;
  for (int i = 0; i < half; ++i) {
    const uint32_t both = low[half + i] ^ high[i];
    to[i] = low[i];
    to[half + i] = both ^ low[i] ^ middle[i];
    to[2 * half + i] = both ^ high[half + i] ^ middle[half + i];
    to[3 * half + i] = high[half + i];
  }
}

/* Two steps back, from nine products of 2 * half words to one of 8 * half. */
ALWAYS_INLINE void join_nine(uint32_t *to, const uint32_t *parts, int half) {
  uint32_t three[3 * 16];
  for (int i = 0; i < 3; ++i)
    join_three(three + 4 * half * i, parts + 6 * half * i, half);
  join_three(to, three, 2 * half);
}

/* Lanes i and 16 + i get the halves of factor i of nine, and lane 9 + i / 2 or
 * 25 + i / 2 their sum. */
static inline void ghash_to_planes(uint32_t planes[static 16],
                                   const uint32_t element[static 4]) {
  spread_four(planes, element, 1);
  for (int i = 9; i < 16; ++i)
    planes[i] = 0;
  for (int i = 0; i < 9; ++i)
    planes[9 + i / 2] |= ((planes[i] ^ planes[i] >> 16) & 0xFFFF) << i % 2 * 16;
  transpose_halves(planes);
}

/* A product of four planes by four. Its eighth plane is zero. */
static inline void multiply_four(uint32_t product[static 8],
                                 const uint32_t a[static 4],
                                 const uint32_t b[static 4]) {
  uint32_t x[9], y[9], parts[9 * 2];
  spread_four(x, a, 1);
  spread_four(y, b, 1);
  for (int i = 0; i < 9; ++i) {
    parts[2 * i] = x[i] & y[i];
    parts[2 * i + 1] = 0;
  }
  join_nine(product, parts, 1);
}

/* The nine factors of four planes each that stand for sixteen planes. */
static inline void spread_planes(uint32_t to[static 9 * 4],
                                 const uint32_t planes[static 16]) {
  for (int i = 0; i < 4; ++i) {
    uint32_t nine[9];
    spread_four(nine, planes + i, 4);
    for (int j = 0; j < 9; ++j)
      to[4 * j + i] = nine[j];
  }
}

static inline void multiply_planes(uint32_t product[static 32],
                                   const uint32_t a[static 16],
                                   const uint32_t b[static 16]) {
  uint32_t x[9 * 4], y[9 * 4], parts[9 * 8];
  spread_planes(x, a);
  spread_planes(y, b);
  for (int i = 0; i < 9; ++i)
    multiply_four(parts + 8 * i, x + 4 * i, y + 4 * i);
  join_nine(product, parts, 4);
}

/* The product in a lane, once both halves of the planes are transposed. */
ALWAYS_INLINE uint32_t product_in(const uint32_t rows[static 32], int lane) {
  const int row = lane % 16, shift = lane / 16 * 16;
  return (rows[row] >> shift & 0xFFFF) | rows[16 + row] >> shift << 16;
}

/* Reduces modulo x^128 + x^7 + x^2 + x + 1. The bits are reflected, so a shift
 * to the right multiplies by x, and the product lies one bit too low. */
ALWAYS_INLINE void reduce(uint32_t element[static 4], uint32_t w[static 8]) {
  for (int i = 7; i >= 0; --i)
    w[i] = w[i] << 1 | (i ? w[i - 1] >> 31 : 0);
  for (int i = 0; i < 4; ++i) {
    w[i + 4] ^= w[i] ^ w[i] >> 1 ^ w[i] >> 2 ^ w[i] >> 7;
    w[i + 3] ^= w[i] << 31 ^ w[i] << 30 ^ w[i] << 25;
  }
  for (int i = 0; i < 4; ++i)
    element[i] = w[i + 4];
}

/* Multiplies the element by one that ghash_to_planes has prepared. */
static inline void ghash_multiply(uint32_t element[static 4],
                                  const uint32_t key_planes[static 16]) {
  uint32_t planes[16], rows[32], parts[9 * 2], whole[8];
  ghash_to_planes(planes, element);
  multiply_planes(rows, planes, key_planes);
  transpose_halves(rows);
  transpose_halves(rows + 16);
  for (int i = 0; i < 9; ++i) {
    const uint32_t low = product_in(rows, i), high = product_in(rows, 16 + i);
    const uint32_t cross =
        low ^ high ^ product_in(rows, 9 + i / 2 + i % 2 * 16);
    parts[2 * i] = low ^ cross << 16;
    parts[2 * i + 1] = high ^ cross >> 16;
  }
  join_nine(whole, parts, 1);
  reduce(element, whole);
}

#endif
