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
