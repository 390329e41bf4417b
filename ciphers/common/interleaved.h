/* interleaved.h - 64-bit words as their even and their odd bits.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_INTERLEAVED_H
#define MASKPASS_CIPHERS_INTERLEAVED_H

#include "words.h"

/* A rotation of the whole is one rotation of each half. */
typedef struct {
  uint32_t even, odd;
} halves;

static inline halves xor_halves(halves a, halves b) {
  return (halves){a.even ^ b.even, a.odd ^ b.odd};
}

static inline halves rotr_halves(halves x, unsigned n) {
  if (n % 2)
    return (halves){rotr(x.odd, n / 2), rotr(x.even, n / 2 + 1)};
  return (halves){rotr(x.even, n / 2), rotr(x.odd, n / 2)};
}

static inline halves interleave(uint64_t x) {
  uint32_t low = (uint32_t)x, high = (uint32_t)(x >> 32);
  swap_between(&low, &high, 0x0000FFFF, 16);
  swap_between(&low, &high, 0x00FF00FF, 8);
  swap_between(&low, &high, 0x0F0F0F0F, 4);
  swap_between(&low, &high, 0x33333333, 2);
  swap_between(&low, &high, 0x55555555, 1);
  return (halves){low, high};
}

static inline uint64_t deinterleave(halves x) {
  uint32_t low = x.even, high = x.odd;
  swap_between(&low, &high, 0x55555555, 1);
  swap_between(&low, &high, 0x33333333, 2);
  swap_between(&low, &high, 0x0F0F0F0F, 4);
  swap_between(&low, &high, 0x00FF00FF, 8);
  swap_between(&low, &high, 0x0000FFFF, 16);
  return (uint64_t)high << 32 | low;
}

#endif
