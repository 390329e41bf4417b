// Assembly that only computes on its operands is masked like C. Any other is refused.
// RUN: mask-sim --compare 60 %s
// RUN: %mask_m4 -O2 -c %s -o %t.o && mask-verify %t.o
// RUN: not %mask_m4 -O2 -DREFUSED -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK-COUNT-3: error: {{.*}}inline assembly cannot be masked
#include <maskpass/mask.h>

MASKED MASK_SECRET uint32_t compute(MASK_SECRET uint32_t x, MASK_SECRET uint32_t y, uint32_t z) {
  uint32_t t;
  __asm__ volatile(".syntax unified\n"
                   "negs %[t], %[x]\n\t"
                   "bics %[t], %[y]\n\t"
                   "eors %[x], %[x], %[z]; mvn %[y], %[x]\n"
                   "lsr %[x], %[t], #3\n"
                   "rsb %[x], %[x], #0x10\n"
                   "asrs %[t], %[t], #30\n"
                   "orr %[y], %[y], %[t]\n"
                   : [t] "=&l"(t), [x] "+&l"(x), [y] "+&l"(y)
                   : [z] "l"(z)
                   : "cc");
  return x ^ y ^ t << 9;
}

#ifdef REFUSED
MASKED void reads_flags(MASK_SECRET uint32_t *x) { __asm__("adds %0, %0; adcs %0, %0" : "+l"(*x) : : "cc"); }
MASKED void names_register(MASK_SECRET uint32_t *x) { __asm__("eor %0, %0, r9" : "+r"(*x)); }
MASKED void shifts_operand(MASK_SECRET uint32_t *x) { __asm__("eor %0, %0, %0, lsl #1" : "+r"(*x)); }
#endif
