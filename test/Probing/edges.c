// Aliasing, unknown public values, declassification and the fallbacks.
// RUN: %mask_m4 %rng_fast -DMASK_ORDER=2 -Rpass=mask -Rpass-missed=mask -fno-caret-diagnostics -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: mask-verify --arg n=3 %t.o
// RUN: mask-verify --arg n=4 %t.o
// RUN: %mask_host %rng_fast -Rpass=mask -Rpass-missed=mask -fno-caret-diagnostics -c %s -o %t.host.o 2>&1 | FileCheck %s

// RUN: not mask-check --entry=overlaid %s
// RUN: mask-check --entry=separate %s
// RUN: sh -c 'for e in shifted counted; do mask-check --entry=$e %s; echo "exit $?"; done' | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: possible attack
// UNKNOWN: exit 3
// UNKNOWN: unknown {{.*}} known only at run time
// UNKNOWN: exit 3
// RUN: mask-check -DMASK_SCHEME=MASK_SCHEME_PINI %s

#include <maskpass/mask.h>
#include <stdint.h>

#define S MASK_SECRET

// With out over in, the product is of x and x.
// CHECK: 'overlaid' {{.*}} secure {{.*}} 1 ANDs, 1 refreshes
MASKED void overlaid(S uint32_t out[static 2], S const uint32_t in[static 2]) {
  const uint32_t x = in[1];
  out[0] = x;
  out[1] = in[0] & x;
}

// CHECK: 'separate' {{.*}} secure {{.*}} 1 ANDs, 0 refreshes
MASKED void separate(S uint32_t out[static 2], S const uint32_t in[static 2]) {
  const uint32_t x = in[1], y = in[0];
  out[0] = x;
  out[1] = y & x;
}

// CHECK: 'shifted' {{.*}} secure {{.*}} 1 ANDs, 1 refreshes
MASKED S uint32_t shifted(S uint32_t x, unsigned n) { return x >> (n & 31) & x; }

// CHECK: 'masked' {{.*}} secure {{.*}} 1 ANDs, 0 refreshes
MASKED S uint32_t masked(S uint32_t x, S uint32_t y, unsigned n) {
  return (x << (n & 31)) & (y ^ (y >> 1 & n));
}

// CHECK: 'chosen' {{.*}} secure {{.*}} 1 ANDs, 1 refreshes
MASKED S uint32_t chosen(S uint32_t x, S uint32_t y, unsigned n) {
  return (n ? x : y) & (y >> 1);
}

// Either side of a branch may hold the attack.
// CHECK: 'branching' {{.*}} secure {{.*}} 1 ANDs, 1 refreshes
MASKED void branching(S uint32_t s[static 2], unsigned n) {
  if (n == 3)
    s[0] &= s[1];
  else
    s[1] &= s[1] << 1;
}

// A product's output is fresh on all bits, even those known to be zero.
// CHECK: 'narrow' {{.*}} secure {{.*}} 0 refreshes
MASKED S uint8_t narrow(S uint8_t x, S uint8_t y) { return x & y; }

// CHECK: 'verdict' {{.*}} secure in the register-probing model
MASKED int verdict(S uint32_t x, S uint32_t y) {
  if (mask_declassify(x == y))
    return 7;
  return -1;
}

// CHECK: 'counted' falls back to PINI gadgets: a loop runs a number of times
MASKED void counted(S uint32_t s[static 2], unsigned n) {
  while (n--)
    s[0] ^= s[1] & (s[0] << 1);
}

// CHECK: 'indexed' falls back to PINI gadgets: the address of a secret
MASKED S uint32_t indexed(S const uint32_t s[static 4], unsigned n) {
  return s[n & 3] & s[0];
}
