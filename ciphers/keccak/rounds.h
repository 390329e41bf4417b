/* rounds.h - the rounds of Keccak-f[1600] on bit-interleaved lanes.
 * Lane (x, y) is at x + 5y.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_KECCAK_ROUNDS_H
#define MASKPASS_CIPHERS_KECCAK_ROUNDS_H

#include "../common/interleaved.h"

static const halves keccak_constants[24] = {
    {1, 0x00000000}, {0, 0x00000089}, {0, 0x8000008B}, {0, 0x80008080},
    {1, 0x0000008B}, {1, 0x00008000}, {1, 0x80008088}, {1, 0x80000082},
    {0, 0x0000000B}, {0, 0x0000000A}, {1, 0x00008082}, {0, 0x00008003},
    {1, 0x0000808B}, {1, 0x8000000B}, {1, 0x8000008A}, {1, 0x80000081},
    {0, 0x80000081}, {0, 0x80000008}, {0, 0x00000083}, {0, 0x80008003},
    {1, 0x80008088}, {0, 0x80000088}, {1, 0x00008000}, {0, 0x80008082}};

/* Rho rotates each lane to the left by this much. */
static const uint8_t keccak_offsets[5][5] = {{0, 1, 62, 28, 27},
                                             {36, 44, 6, 55, 20},
                                             {3, 10, 43, 25, 39},
                                             {41, 45, 15, 21, 8},
                                             {18, 2, 61, 56, 14}};

/* What theta adds to each column. */
ALWAYS_INLINE void keccak_effect(halves effect[static 5],
                                 const halves a[static 25]) {
  halves parity[5];
  for (int x = 0; x < 5; ++x) {
    parity[x] = a[x];
    for (int y = 1; y < 5; ++y)
      parity[x] = xor_halves(parity[x], a[x + 5 * y]);
  }
  for (int x = 0; x < 5; ++x)
    effect[x] =
        xor_halves(parity[(x + 4) % 5], rotr_halves(parity[(x + 1) % 5], 63));
}

/* One half after the other, so that only five words are in use at a time. */
ALWAYS_INLINE void keccak_chi(halves to[static 5], const halves row[static 5]) {
  for (int x = 0; x < 5; ++x)
    to[x].even = row[x].even ^ (~row[(x + 1) % 5].even & row[(x + 2) % 5].even);
  for (int x = 0; x < 5; ++x)
    to[x].odd = row[x].odd ^ (~row[(x + 1) % 5].odd & row[(x + 2) % 5].odd);
}

static inline void keccak_rounds(halves a[static 25]) {
  for (int round = 0; round < 24; ++round) {
    halves effect[5], moved[25];
    keccak_effect(effect, a);
#pragma unroll
    for (int i = 0; i < 25; ++i) { /* theta, rho and pi */
      const int x = i % 5, y = i / 5;
      moved[y + 5 * ((2 * x + 3 * y) % 5)] = rotr_halves(
          xor_halves(a[i], effect[x]), (64 - keccak_offsets[y][x]) % 64);
    }
#pragma unroll
    for (int row = 0; row < 25; row += 5)
      keccak_chi(a + row, moved + row);
    a[0] = xor_halves(a[0], keccak_constants[round]);
  }
}

#endif
