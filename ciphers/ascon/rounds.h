/* rounds.h - Ascon's rounds on bit-interleaved words.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_ASCON_ROUNDS_H
#define MASKPASS_CIPHERS_ASCON_ROUNDS_H

#include "../common/words.h"
#include "sbox.h"

/* The even and the odd bits of a 64-bit word. A rotation of the word is then
 * one rotation of each half. */
typedef struct {
  uint32_t even, odd;
} ascon_word;

static inline ascon_word ascon_xor(ascon_word a, ascon_word b) {
  return (ascon_word){a.even ^ b.even, a.odd ^ b.odd};
}

static inline ascon_word ascon_rotr(ascon_word x, unsigned n) {
  if (n % 2)
    return (ascon_word){rotr(x.odd, n / 2), rotr(x.even, n / 2 + 1)};
  return (ascon_word){rotr(x.even, n / 2), rotr(x.odd, n / 2)};
}

static inline ascon_word ascon_interleave(uint64_t x) {
  uint32_t low = (uint32_t)x, high = (uint32_t)(x >> 32);
  swap_between(&low, &high, 0x0000FFFF, 16);
  swap_between(&low, &high, 0x00FF00FF, 8);
  swap_between(&low, &high, 0x0F0F0F0F, 4);
  swap_between(&low, &high, 0x33333333, 2);
  swap_between(&low, &high, 0x55555555, 1);
  return (ascon_word){low, high};
}

static inline uint64_t ascon_deinterleave(ascon_word x) {
  uint32_t low = x.even, high = x.odd;
  swap_between(&low, &high, 0x55555555, 1);
  swap_between(&low, &high, 0x33333333, 2);
  swap_between(&low, &high, 0x0F0F0F0F, 4);
  swap_between(&low, &high, 0x00FF00FF, 8);
  swap_between(&low, &high, 0x0000FFFF, 16);
  return (uint64_t)high << 32 | low;
}

/* The last `count` of the twelve rounds. */
static inline void ascon_rounds(ascon_word s[static 5], unsigned count) {
  static const uint8_t constants[12][2] = {
      {0xC, 0xC}, {0x9, 0xC}, {0xC, 0x9}, {0x9, 0x9}, {0x6, 0xC}, {0x3, 0xC},
      {0x6, 0x9}, {0x3, 0x9}, {0xC, 0x6}, {0x9, 0x6}, {0xC, 0x3}, {0x9, 0x3}};

  for (unsigned round = 12 - count; round < 12; ++round) {
    uint32_t even[5], odd[5];
    for (int i = 0; i < 5; ++i) {
      even[i] = s[i].even;
      odd[i] = s[i].odd;
    }
    even[2] ^= constants[round][0];
    ascon_sbox(even);
    odd[2] ^= constants[round][1];
    ascon_sbox(odd);
    for (int i = 0; i < 5; ++i) {
      const ascon_word x = {even[i], odd[i]};
      s[i] = ascon_xor(ascon_xor(x, ascon_rotr(x, ascon_rotations[i][0])),
                       ascon_rotr(x, ascon_rotations[i][1]));
    }
  }
}

#endif
