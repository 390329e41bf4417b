// The builtins for unsigned overflow, on operands of every size.
// RUN: STEP=8 %compare %s %t host:-O0:2 m4:-Oz:1
#include "Inputs/kernel.h"

KERNEL {
  const uint32_t a = get32(in) >> (n & 31), b = get32(key) >> 16;
  const uint64_t c = get64(in + 8) >> (n & 63), d = get32(key + 8);
  uint32_t narrow[3];
  uint64_t wide;
  out[0] = __builtin_add_overflow(a, ~b, &narrow[0]);
  out[1] = __builtin_sub_overflow(a, b, &narrow[1]);
  out[2] = __builtin_mul_overflow(a, b, &narrow[2]);
  out[3] = __builtin_mul_overflow(c, d, &wide);
  for (int i = 0; i < 3; i++)
    put32(out + 4 + 4 * i, narrow[i]);
  put64(out + 16, wide);
}
