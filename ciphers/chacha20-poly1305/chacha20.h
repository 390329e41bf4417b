/* chacha20.h - the block function of ChaCha20 (RFC 8439).
 *
 * Sums are what costs in shares, and a round makes four at a time. So each row
 * of the state is sliced: bit 4g + c of slice k is bit 4g + k of column c. A
 * carry then ripples through the four slices in all 32 nibbles at once, and
 * four sums take 15 ANDs of words, where four adders take 24.
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_CHACHA20_H
#define MASKPASS_CIPHERS_CHACHA20_H

#include "../common/words.h"

/* Turns a row into its slices, and back. */
static inline void chacha_slice(uint32_t row[static 4]) {
  swap_between(&row[0], &row[1], 0x55555555, 1);
  swap_between(&row[2], &row[3], 0x55555555, 1);
  swap_between(&row[0], &row[2], 0x33333333, 2);
  swap_between(&row[1], &row[3], 0x33333333, 2);
}

static inline void chacha_add(uint32_t a[static 4],
                              const uint32_t b[static 4]) {
  /* Whether bits 0 to k of a nibble make a carry, or would pass one on. */
  uint32_t makes[4] = {a[0] & b[0]}, passes[4] = {a[0] ^ b[0]};
  for (int k = 1; k < 4; ++k) {
    makes[k] = a[k] ^ ((a[k] ^ b[k]) & (a[k] ^ makes[k - 1]));
    passes[k] = passes[k - 1] & (a[k] ^ b[k]);
  }
  /* The same for runs of 2, 4 and 8 nibbles gives the carry into each. */
  uint32_t carry = makes[3], run = passes[3];
  for (int span = 4; span < 32; span *= 2) {
    carry ^= run & carry << span;
    run &= run << span;
  }
  carry <<= 4;
  a[0] ^= b[0] ^ carry;
  for (int k = 1; k < 4; ++k)
    a[k] ^= b[k] ^ makes[k - 1] ^ (passes[k - 1] & carry);
}

/* a = (a ^ b) <<< n in each column. */
ALWAYS_INLINE void chacha_mix(uint32_t a[static 4], const uint32_t b[static 4],
                              unsigned n) {
  uint32_t moved[4];
  for (unsigned k = 0; k < 4; ++k)
    moved[(k + n) % 4] = rotl(a[k] ^ b[k], (k + n) / 4 * 4);
  for (int k = 0; k < 4; ++k)
    a[k] = moved[k];
}

static inline void chacha_round(uint32_t x[static 16]) {
  uint32_t *a = x, *b = x + 4, *c = x + 8, *d = x + 12;
  chacha_add(a, b);
  chacha_mix(d, a, 16);
  chacha_add(c, d);
  chacha_mix(b, c, 12);
  chacha_add(a, b);
  chacha_mix(d, a, 8);
  chacha_add(c, d);
  chacha_mix(b, c, 7);
  /* Column j of row i changes places with column i - j. That makes columns of
   * the diagonals and undoes itself, so all rounds are the same code. */
  for (int k = 0; k < 4; ++k) {
    a[k] = swap_bits(a[k], 0x22222222, 2);
    b[k] = rotr_fields(b[k], 2, 1);
    c[k] = swap_bits(c[k], 0x11111111, 2);
    d[k] = rotr_fields(rotr_fields(d[k], 2, 1), 4, 2);
  }
}

/* Replaces the input of the block function by its output. */
static inline void chacha_block(uint32_t block[static 16]) {
  uint32_t input[16], x[16];
  for (int i = 0; i < 16; ++i)
    input[i] = block[i];
  for (int i = 0; i < 16; i += 4)
    chacha_slice(input + i);
  for (int i = 0; i < 16; ++i)
    x[i] = input[i];
  for (int round = 0; round < 20; ++round)
    chacha_round(x);
  for (int row = 0; row < 4; ++row) {
    chacha_add(x, input);
    chacha_slice(x);
    rotate_words(x, 16, 4);
    rotate_words(input, 16, 4);
  }
  for (int i = 0; i < 16; ++i)
    block[i] = x[i];
}

#endif
