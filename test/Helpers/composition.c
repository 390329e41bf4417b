// A shared helper gets the refreshes that any of its callers needs.
// RUN: %emit_ir -Os %s -o %t.ll
// RUN: %opt_mask -passes='mask<rng=fast;rng-data=0x50060808>' %t.ll -o %t.bc -pass-remarks=mask \
// RUN:   2>&1 | FileCheck %s
// CHECK: masked 'apart' {{.*}} secure in the {{[a-z]+}}-probing model, {{[0-9]+}} ANDs
// CHECK: masked 'squared' {{.*}} secure in the {{[a-z]+}}-probing model, {{[0-9]+}} ANDs
// RUN: %mask_m4 %rng_fast -Os -c %s -o %t.o
// RUN: llvm-nm %t.o | grep -c '\.helper' | grep -x 1
// RUN: mask-verify %t.o
// RUN: mask-sim --leak 1000 --model transition --control --entry squared %t.o

// The control: without `squared` the helper needs no refresh, and then leaks if it is
// given one sharing twice.
// RUN: %mask_m4 %rng_fast -Os -DAPART_ONLY -S %s -o %t.s
// RUN: %clang_m4 -c %t.s -o %t.apart.o && mask-verify %t.apart.o
// RUN: not mask-verify --entry apart --arg 3=@2 %t.apart.o | FileCheck %s --check-prefix=LEAK
// LEAK: apart_masked_d1: flawed
// RUN: mask-verify --entry apart --arg 3=@2 %t.o
#include <maskpass/mask.h>

static void product(uint32_t *to, const uint32_t *a, const uint32_t *b) {
  uint32_t t[8];
#pragma unroll
  for (int i = 0; i < 8; i++)
    t[i] = a[i] & b[i];
#pragma unroll
  for (int i = 0; i < 8; i++)
    to[i] = t[i] & t[(i + 1) % 8];
}

#define WORDS(name) MASK_SECRET uint32_t name[static 8]

MASKED void apart(WORDS(out), const WORDS(a), const WORDS(b)) { product(out, a, b); }

#ifdef APART_ONLY
MASKED void swapped(WORDS(out), const WORDS(a), const WORDS(b)) { product(out, b, a); }
#else
MASKED void squared(WORDS(out), const WORDS(a)) { product(out, a, a); }
#endif
