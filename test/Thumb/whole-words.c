// A narrow load moves its whole word, so that of a public field carries a share.
// DEFINE: %{check} = -c %s -o %t.o && mask-verify %t.o && mask-sim --leak 500 --fixed s=00000001 %t.o
// RUN: %mask_m4 -O2 %rng_fast %{check}
// RUN: %mask_m4 -O0 %rng_polling %{check}
// RUN: %mask_m4 -Os -DMASK_ORDER=2 %{check}

// RUN: %mask_m4 -O2 %rng_fast -DMASK_MODEL=MASK_MODEL_VALUE -c %s -o %t.o
// RUN: not mask-sim --leak 500 --fixed s=00000001 --model transition %t.o | FileCheck %s
// CHECK: load_word={{[1-9]}}
#include <maskpass/mask.h>

struct state {
  uint8_t key[3];
  MASK_PUBLIC uint8_t flag;
};

MASKED void kernel(MASK_SECRET struct state s[static 1]) {
  s->key[0] ^= s->key[1];
  if (s->flag)
    s->key[1] ^= s->key[2];
}

// The separator of such a load must not show a share itself, through the register that it overwrites.
// RUN: %mask_m4 -O2 -DMASK_ORDER=2 -DMASK_SCHEME=MASK_SCHEME_PINI -DINDEXED -c %s -o %t.o && mask-verify %t.o
#ifdef INDEXED
struct mixed {
  MASK_PUBLIC uint8_t iv[8];
  uint64_t wide[2];
  MASK_PUBLIC uint16_t position;
  uint32_t words[4];
  MASK_PUBLIC uint32_t count;
};

MASKED void squeeze(MASK_SECRET uint8_t *out, MASK_SECRET const struct mixed *c, unsigned n) {
  out[40] ^= c->wide[n % 2];
  out[41] ^= c->words[n % 4] >> 1;
  out[42] ^= c->iv[c->position % 8];
  out[43] ^= ~c->position;
  out[44] ^= ~c->count;
}
#endif
