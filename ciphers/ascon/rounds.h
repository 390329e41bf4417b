/* rounds.h - Ascon's rounds on bit-interleaved words.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_ASCON_ROUNDS_H
#define MASKPASS_CIPHERS_ASCON_ROUNDS_H

#include "../common/interleaved.h"
#include "sbox.h"

/* On up to three shares the state stays in registers from one permutation to
 * the next, unless size is asked for. Calls would cost 3% of the cycles. */
#if defined(__clang__) && !defined(__OPTIMIZE_SIZE__) && MASK_ORDER < 3
#define ASCON_INLINE __attribute__((always_inline)) inline
#else
#define ASCON_INLINE inline
#endif

/* The last `count` of the twelve rounds. */
static ASCON_INLINE void ascon_rounds(halves s[static 5], unsigned count) {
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
      const halves x = {even[i], odd[i]};
      s[i] = xor_halves(xor_halves(x, rotr_halves(x, ascon_rotations[i][0])),
                        rotr_halves(x, ascon_rotations[i][1]));
    }
  }
}

#endif
