// Unrolled source with hundreds of sums and products calls one copy of each circuit.
// RUN: STEP=16 %compare %s %t host:-O0:2 m4:-O2:1 m4:-Os:4
#include "Inputs/kernel.h"

// RUN: %emit_ir -O2 %s | %opt_mask -passes='mask<print-after=legalize>' -disable-output | FileCheck %s
// CHECK-DAG: function kernel_masked_d1.add{{$}}
// CHECK-DAG: function kernel_masked_d1.add_with_carry
// CHECK-DAG: function kernel_masked_d1.multiply{{$}}
// CHECK-DAG: function kernel_masked_d1.multiply_wide

// A few sums stay in line.
// RUN: %emit_ir -O2 -DFEW %s | %opt_mask -passes='mask<print-after=legalize>' -disable-output \
// RUN:   | not grep 'function kernel_masked_d1.add'

// The operands of some calls are related, and need their refreshes.
// RUN: %mask_m4 -O2 -c %s -o %t.o && mask-verify %t.o
// RUN: mask-sim --leak 300 --model transition --control --arg 4=5 %t.o

#define STEP_ONCE                      \
  a += b + c;                          \
  b -= a >> 7 | a << 25;               \
  c += c >> 5 | c << 27;               \
  wide += (uint64_t)a << 32 | (b ^ n); \
  a ^= (uint32_t)(wide >> 32) + (c < b);
#define FOUR(step) step step step step

KERNEL {
  uint32_t a = get32(in), b = get32(in + 4), c = get32(key);
  uint64_t wide = get64(key + 8);
  STEP_ONCE
#ifndef FEW
  FOUR(FOUR(STEP_ONCE) wide ^= (uint64_t)a * c; b = b * c + 1;)
#endif
  put32(out, a);
  put32(out + 4, b);
  put32(out + 8, c);
  put64(out + 16, wide);
}
