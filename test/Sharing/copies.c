// Loops that take several shares in a pass compute the same, with more buffers than they have
// pointers, and with public terms that belong to share 0 alone.
// RUN: %mask_m4 -O2 -DMASK_ORDER=31 %rng_fast -DMASK_MODEL=MASK_MODEL_VALUE -c %s -o %t.o
// RUN: mask-sim --compare 2 --arg n=11 %t.o --source %s
// RUN: %mask_m4 -O2 -DMASK_ORDER=4 -c %s -o %t.o && mask-verify --arg n=3 %t.o
// RUN: mask-sim --compare 2 --arg n=11 %t.o --source %s
#include <maskpass/mask.h>

#define WORDS(name) MASK_SECRET uint32_t name[static 8]

MASKED void f(WORDS(a), const WORDS(b), const WORDS(c), const WORDS(d), const WORDS(e), unsigned n) {
  for (uint32_t round = 0; round < n % 16; round++) {
    const uint32_t i = round % 8;
    a[i] = (~(a[i] ^ b[i] ^ c[i]) & (d[i] ^ round)) ^ e[i];
  }
}
