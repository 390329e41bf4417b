/* sbox.h - Ascon's S-box and round constants.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_ASCON_SBOX_H
#define MASKPASS_CIPHERS_ASCON_SBOX_H

#include <stdint.h>

/* On every column of five words. x[0] holds the most significant bit. */
static inline void ascon_sbox(uint32_t x[static 5]) {
  const uint32_t u[5] = {x[0] ^ x[4], x[1], x[2] ^ x[1], x[3], x[4] ^ x[3]};
  for (int i = 0; i < 5; ++i)
    x[i] = u[i] ^ (~u[(i + 1) % 5] & u[(i + 2) % 5]);
  x[1] ^= x[0];
  x[0] ^= x[4];
  x[3] ^= x[2];
  x[2] = ~x[2];
}

static inline unsigned ascon_constant(unsigned round) {
  return 0xF0 - 15 * round;
}

/* Word i becomes itself plus its right rotations by these amounts. */
static const uint8_t ascon_rotations[5][2] = {
    {19, 28}, {61, 39}, {1, 6}, {10, 17}, {7, 41}};

#endif
