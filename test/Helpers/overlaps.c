// One function serves calls in place and out of place, and those whose arguments overlap
// in part.
// RUN: STEP=32 %compare %s %t host:-Os:2 m4:-Os:1
// RUN: llvm-nm %t.masked.o | grep -c '\.helper' | grep -x 1
// RUN: mask-verify %t.masked.o
#include "../Frontend/Inputs/kernel.h"
#include "Inputs/stir.h"

KERNEL {
  static const uint32_t one[6] = {1};
  uint32_t x[12], y[6], k[6], rows[2][6];
  memcpy(x, in, sizeof x);
  memcpy(k, key, sizeof k);
  stir(y, x, k);
  stir(y, y, k);
  stir(k, y, k);
  stir(k, k, k);
  stir(y, k, one);
  stir(x + 2, y, x);
  stir(x + 1, x + 6, x + 4);
  stir(rows[0], x, y);
  stir(rows[1], x + 6, k);
  stir(rows[n >> 5 & 1], y, rows[n >> 6 & 1]);
  stir(n & 32 ? y : k, x, y);
  for (int i = 0; i < 6; i++) {
    put32(out + 4 * i, rows[0][i] ^ y[i]);
    put32(out + 24 + 4 * i, rows[1][i] ^ k[i]);
  }
}
