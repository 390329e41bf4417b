// What the frontend makes of loops, rotations and byte accesses.
// RUN: %emit_ir -O2 %s | %opt_mask -passes='mask<print-after=frontend>' -disable-output > %t.O2
// RUN: FileCheck %s < %t.O2
// RUN: %emit_ir -O0 %s | %opt_mask -passes='mask<print-after=frontend>' -disable-output | diff - %t.O2
#include <maskpass/mask.h>

#define ROL(x, by) ((x) << ((by) & 31) | (x) >> (-(by) & 31))

// Bytes that make a word are one load, and a public operand needs no gadget.
// CHECK-LABEL: function bytes_
// CHECK:       [[WORD:\$[0-9]+]] = load32
// CHECK-NEXT:  [[SWAPPED:\$[0-9]+]] = byteswap [[WORD]]
// CHECK-NEXT:  [[MASKED:\$[0-9]+]] = and [[SWAPPED]], %
// CHECK-NEXT:  store32 [[MASKED]]
MASKED void bytes(MASK_SECRET uint8_t *out, MASK_SECRET const uint8_t *in, uint32_t mask) {
  uint32_t word = 0;
  for (int i = 0; i < 4; i++)
    word = word << 8 | in[i];
  for (int i = 0; i < 4; i++)
    out[i] = (uint8_t)((word & mask) >> 8 * i);
}

// A rotation by a run-time amount is linear, even from a macro on array elements.
// CHECK-LABEL: function rotation_
// CHECK-NOT:   = or $
// CHECK:       = rotr $
// CHECK-NOT:   = or $
// CHECK:       return
MASKED void rotation(MASK_SECRET uint32_t *x, const uint8_t *by, unsigned i) { x[0] = ROL(x[i], 4 + (by[i] & 3)); }

// The state of a loop of rounds lives in parameters, the test of the round number
// is gone, and the round constant is one load.
// CHECK-LABEL: function rounds_
// CHECK:       b1({{.*}}): [depth=1
// CHECK-NOT:   {{^b[0-9]|mul|store|\$[0-9]+ = load}}
// CHECK:       branch %{{[0-9]+}} b1(
MASKED void rounds(MASK_SECRET uint32_t x[static 4]) {
  for (unsigned round = 0; round < 60; round++) {
    for (int i = 0; i < 4; i++)
      x[i] ^= (x[(i + 1) % 4] & x[(i + 2) % 4]) ^ x[(i + 3) % 4] >> 1;
    if (round % 3 == 1)
      x[0] ^= round * round * 0x9e3779b9 ^ round >> 2 ^ round << 9;
  }
}
