// Any two secret pointers may be equal: one that is read and written, and two that are written.
// RUN: %compare %s %t
#include "Inputs/kernel.h"

static void swap_halves(uint8_t *a, uint8_t *b) {
  for (int i = 0; i < 4; i++) {
    const uint8_t old = a[i];
    a[i] = b[i + 4] ^ 1;
    b[i + 4] = old;
    b[i] ^= a[i];
  }
}

KERNEL {
  uint8_t *both = (uint8_t *)in;
  const uint8_t first = in[0];
  for (int i = 0; i < 8; i++)
    out[i] ^= in[7 - i] & key[i];
  if (n & 4)
    both[9] = key[9];
  out[9] ^= first;
  out[10] = in[9];
  swap_halves(out + 16, both + 16);
  for (unsigned i = 0; i < n % 8; i++) {
    out[32] += in[32] >> 1;
    both[33] ^= out[33 - i % 2];
  }
  memmove(out + 40, in + 42, n % 16);
  memmove(both + 44, out + 41, n % 16);
}
