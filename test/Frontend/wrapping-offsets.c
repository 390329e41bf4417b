// Unsigned arithmetic may wrap on its way to a small index.
// RUN: %compare %s %t
#include "Inputs/kernel.h"

KERNEL {
  uint8_t a[16] = {0}, b[16] = {0};
  // 0xaaaaaaab is the inverse of 3, and the product hides that from the compiler.
  const uint32_t third = (n & 15) * (n | 1) * 0xaaaaaaabu;
  if (third * 3 < 16)
    a[third * 3] = key[0];
  const uint32_t high = 0x7ffffff0u + (n & 7);
  b[high + high + 32] = key[1];
  for (int i = 0; i < 16; i++)
    out[i] = a[i] ^ b[i] ^ in[i];
}
