// An exported function is one candidate, however often it has been masked.
// RUN: %mask_m4 -O2 -Rpass-analysis=mask -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: llvm-nm %t.o | FileCheck %s --check-prefix=SYMBOLS --implicit-check-not=stir.
// CHECK: traps unless it reaches 'stir' [
// CHECK-NOT: 'stir.
// SYMBOLS: stir
#include <maskpass/mask.h>

void stir(uint32_t *x) { x[0] ^= x[1] & x[0] >> 1; }

MASKED void twice(MASK_SECRET uint32_t x[static 2], void (*step)(uint32_t *)) {
  step(x);
  step(x);
}
