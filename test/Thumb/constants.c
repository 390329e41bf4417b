// MOVW shows what its register held. A constant for which the back end plans MOV must not become one.
// RUN: %mask_m4 -O2 -c %s -o %t.o && mask-verify %t.o
// RUN: llvm-objdump -d --disassemble-symbols=mark_masked_d1.body %t.o | FileCheck %s --implicit-check-not='movw{{.*}}8a00'
// CHECK: mov.w {{.*}}#0x8a00
#include <maskpass/mask.h>

MASKED void mark(MASK_SECRET uint32_t s[static 2], uint32_t *out) {
  s[0] &= s[1];
  *out = 0x8a00;
}
