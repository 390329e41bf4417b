// A public counter that lies over a secret in a local union is never read from that secret.
// RUN: %mask_m4 -O2 -c %s -o %t.o && mask-verify %t.o
// RUN: %firmware -DCALLER=0 %s %t.o -o %t.elf && mask-sim %t.elf
// RUN: %firmware -DCALLER=1 %s %t.o -o %t.elf && not mask-sim %t.elf 2>&1 | FileCheck %s
// CHECK: {{udf|undefined instruction|trap}}
#ifndef CALLER
#include <maskpass/mask.h>

union either {
  struct counted {
    MASK_PUBLIC uint32_t count;
  } counted;
  uint32_t key;
};

MASKED uint32_t count_of(MASK_SECRET uint32_t *key, int keyed) {
  union either e;
  if (keyed)
    e.key = *key ^= 1;
  else
    e.counted.count = 5;
  return e.counted.count;
}
#else
#include "Inputs/caller.h"

uint32_t MASK_ENTRY(count_of)(SECRET, int);

int main(void) {
  static uint32_t key[MASK_SHARES] = {4};
  return MASK_ENTRY(count_of)(SHARES(key), CALLER) != 5;
}
#endif
