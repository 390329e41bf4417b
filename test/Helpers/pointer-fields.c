// A shared helper works on what a MASK_SECRET_POINTER leads to. The function that follows
// the pointer is inlined.
// RUN: %mask_m4 %rng_fast -O2 -c %s -o %t.o
// RUN: llvm-nm %t.o | grep -c '\.helper' | grep -x 1
// RUN: mask-sim --compare 6 %t.o --source %s
// RUN: mask-verify %t.o
#include "Inputs/stir.h"

struct schedule {
  uint32_t words[6];
};

struct mode {
  uint32_t chain[6];
  const struct schedule *key;
};
MASK_SECRET_POINTER(struct mode, key);

static void advance(struct mode *m) { stir(m->chain, m->chain, m->key->words); }

MASKED void absorb(MASK_SECRET struct mode *m, uint32_t word) {
  m->chain[0] ^= word;
  advance(m);
}

MASKED void squeeze(MASK_SECRET struct mode *m, MASK_SECRET uint32_t out[static 6]) {
  advance(m);
  stir(out, m->chain, m->key->words);
}
