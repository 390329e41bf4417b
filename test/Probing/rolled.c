// ACE's (x <<< 5) & x gets one refresh, inside the rolled loop, if words are cheap.
// RUN: %emit_ir %rng_fast %s | %opt_mask -passes='mask<print-after=compose>' -disable-output | FileCheck %s --check-prefix=IR
// RUN: %mask_m4 %rng_fast -O2 -Rpass=mask -Rpass-analysis=mask -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: mask-verify %t.o
// RUN: not mask-check %s | FileCheck %s --check-prefix=ATTACK
// RUN: mask-check --model=bit %s
// RUN: mask-check --fix %s | FileCheck %s --check-prefix=FIX
// RUN: %emit_ir -gline-tables-only %s > %t.ll
// RUN: mask-check --fix %t.ll | FileCheck %s --check-prefix=FIX
// RUN: mask-check --fix --json %root/ciphers/ace/ace.c | FileCheck %s --check-prefix=ACE

// The user's own refresh counts.
// RUN: mask-check -DREFRESH=mask_refresh %s
// RUN: %mask_m4 -DREFRESH=mask_refresh -Rpass=mask -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=OWN

// Where a random word is computed or waited for, a PINI product is cheaper.
// RUN: %mask_m4 -Rpass=mask -Rpass-analysis=mask -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=POLLING
// RUN: %mask_m4 %rng_polling -Rpass=mask -Rpass-analysis=mask -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=POLLING
// RUN: mask-verify %t.o

// The cache changes no byte.
// RUN: rm -rf %t.cache
// RUN: %mask_m4 -O2 -c %s -o %t.o
// RUN: %mask_m4 -O2 -DMASK_CACHE='"%t.cache"' -c %s -o %t.cold.o
// RUN: ls %t.cache/*.probing
// RUN: %mask_m4 -O2 -DMASK_CACHE='"%t.cache"' -c %s -o %t.warm.o
// RUN: cmp %t.o %t.cold.o && cmp %t.o %t.warm.o

#include <maskpass/mask.h>
#include <stdint.h>

#ifndef REFRESH
#define REFRESH(x) (x)
#endif

static uint32_t rotl(uint32_t x, int by) { return x << by | x >> (32 - by); }

static uint32_t f(uint32_t x) {
  // ATTACK:      rolled.c:[[#@LINE+4]]:{{.*}} attack: {{.*}} leaks
  // ATTACK-NEXT: probe {{.*}} in 'f', called at {{.*}}rolled.c:[[#@LINE+9]]
  // FIX:         rolled.c:[[#@LINE+2]]:{{.*}} refresh
  // FIX-NEXT:    rounds: secure {{.*}} 1 new refresh, run 384 times, proved minimal
  return (rotl(REFRESH(x), 5) & x) ^ rotl(x, 1);
}

MASKED void rounds(MASK_SECRET uint32_t s[static 2]) {
  uint32_t left = s[0], right = s[1];
  for (int i = 0; i < 384; ++i) {
    uint32_t next = right ^ f(left);
    right = left;
    left = next;
  }
  s[0] = left;
  s[1] = right;
}

// IR-NOT:  refresh
// IR:      [[COPY:\$[0-9]+]] = refresh
// IR-NEXT: = and.isw {{.*}}[[COPY]]
// IR-NOT:  refresh
// IR:      branch

// REMARK:     register-probing model, 384 ANDs, 384 refreshes
// REMARK:     refresh placed in 'f'
// REMARK-NOT: refresh placed
// REMARK:     the refreshes are proved minimal

// ACE:      "refreshes": 1,
// ACE-NEXT: "minimal": true,
// ACE:      "refreshes_run": 384,

// OWN:     384 ANDs, 0 refreshes
// POLLING: 384 ANDs, 0 refreshes
// POLLING: PINI gadget instead of a refresh in 'f'
