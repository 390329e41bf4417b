// The arms of an else-if chain meet once, and the remainder of a counter that is never negative
// is one AND. One that does go negative keeps its sign.
// RUN: STEP=16 %compare %s %t m4:-O2:1 host:-Os:2
// RUN: %emit_ir -Os %s | %opt_mask -passes='mask<print-after=frontend>' -disable-output > %t.mask
// RUN: FileCheck %s < %t.mask
// CHECK:         and %{{[0-9]+}}, 3
// CHECK-NOT:     ashr
// CHECK:         jump [[JOIN:b[0-9]+]](
// CHECK-COUNT-3: jump [[JOIN]](
// CHECK:         ashr
#include "Inputs/kernel.h"

KERNEL {
  uint32_t a = get32(in), b = get32(key);
  for (int round = 0; round < 601; round++) {
    if (round % 4 == 0)
      a ^= b << 1;
    else if (round % 4 == 1)
      a ^= b >> 3;
    else if (round > 300)
      a ^= b << 5;
    else
      a ^= b >> 7;
    b ^= a & a >> 9;
  }
  for (int round = -300; round < 301; round++)
    b ^= (a & b >> 1) ^ round % 4;
  put32(out, a);
  put32(out + 4, b);
}
