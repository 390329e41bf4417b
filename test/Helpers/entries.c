// The entries of an object call one masked copy of a large helper, on contexts of two
// types, on parameters and on locals.
// RUN: %mask_m4 %rng_fast -O2 -c %s -o %t.o -Rpass=mask 2> %t.remarks
// RUN: llvm-nm %t.o | FileCheck %s --check-prefix=ONCE
// ONCE:     .helper1
// ONCE-NOT: .helper
// RUN: llvm-objdump -dr %t.o | FileCheck %s --check-prefix=CALLS
// CALLS-COUNT-5: R_ARM_THM_CALL mac_start_masked_d1.helper1

// Each has its own proof: only the one with a loop of unknown length needs PINI.
// RUN: FileCheck %s --check-prefix=PROOF < %t.remarks
// PROOF: masked 'mac_start' {{.*}}-probing model, {{[0-9]+}} ANDs
// PROOF: masked 'mac_update' {{.*}} by PINI composition
// PROOF: masked 'one_shot' {{.*}}-probing model, {{[0-9]+}} ANDs
// RUN: mask-verify %t.o
// RUN: mask-sim --compare 4 %t.o --source %s
// RUN: mask-sim --leak 300 --model transition --control --entry one_shot %t.o
// RUN: mask-sim --leak 300 --model transition --control --entry mac_update \
// RUN:   --arg 3=2 --size 2=48 %t.o

// The stack of an entry is its own and its helper's, whatever the other entries take.
// RUN: %python %S/Inputs/stack.py %t.remarks %t.o mac_start one_shot

// The linker keeps the helper for the entry that is used, and drops the other entries.
// RUN: %mask_m4 %rng_fast -Os -g -ffunction-sections -c %s -o %t.small.o
// RUN: ld.lld --gc-sections -e one_shot_masked_d1 %t.small.o -o %t.elf
// RUN: llvm-nm %t.elf | FileCheck %s --check-prefix=KEPT --implicit-check-not='mac_{{.*}}.body'
// KEPT: .helper1
// KEPT: one_shot_masked_d1.body
// RUN: mask-verify --entry one_shot %t.elf
// RUN: llvm-dwarfdump --verify %t.small.o
#include "Inputs/stir.h"

struct mac {
  MASK_PUBLIC uint32_t blocks;
  uint32_t key[6], chain[6];
};

struct stream {
  uint32_t pad[6];
  MASK_PUBLIC uint16_t uses;
  uint32_t key[6];
};

MASKED void mac_start(MASK_SECRET struct mac *m, MASK_SECRET const uint32_t key[static 6]) {
  static const uint32_t label[6] = {1, 2, 3, 4, 5, 6};
  m->blocks = 0;
  for (int i = 0; i < 6; i++)
    m->key[i] = key[i];
  stir(m->chain, label, m->key);
}

MASKED void mac_update(MASK_SECRET struct mac *m, const uint32_t *words, uint8_t blocks) {
  for (; blocks--; words += 6, m->blocks++) {
    for (int i = 0; i < 6; i++)
      m->chain[i] ^= words[i];
    stir(m->chain, m->chain, m->key);
  }
}

MASKED void stream_next(MASK_SECRET struct stream *s, const uint32_t counter[static 6]) {
  stir(s->pad, counter, s->key);
  s->uses++;
}

MASKED void one_shot(MASK_SECRET uint32_t out[static 6], MASK_SECRET const uint32_t in[static 6],
                     MASK_SECRET const uint32_t key[static 6]) {
  uint32_t inner[6];
  stir(inner, in, key);
  stir(out, inner, key);
}
