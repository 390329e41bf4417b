// The machine code is proved free of harmful transitions, in inline gadgets,
// share loops and each shape of routine, with each generator.
// DEFINE: %{verify} = -c %s -o %t.o && mask-verify %t.o
// RUN: %mask_m4 -O2 %rng_fast %{verify}
// RUN: %mask_m4 -Os %rng_polling %{verify}
// RUN: %mask_m4 -O0 -DMASK_SCHEME=MASK_SCHEME_PINI %{verify}
// RUN: %mask_m4 -O2 -DMASK_ORDER=2 -DMASK_SCHEME=MASK_SCHEME_PINI -ffixed-r9 %{verify}
// RUN: %mask_m4 -O2 -DMASK_ORDER=3 %rng_polling %{verify}
// RUN: %mask_m4 -O2 -DMASK_ORDER=6 %rng_polling %{verify}
// RUN: %mask_m4 -Os -DMASK_ORDER=10 %{verify}
// RUN: %mask_m4 -O2 -DMASK_ORDER=13 -DMASK_SCHEME=MASK_SCHEME_PINI %rng_fast %{verify}
// RUN: %mask_m4 -O2 -DMASK_ORDER=18 %{verify}
// RUN: %mask_m4 -O2 -DMASK_ORDER=31 %rng_fast %{verify}

// Simulated traces agree.
// DEFINE: %{leak} = mask-sim --leak 1500 --model transition %t.o
// RUN: %mask_m4 -O2 -c %s -o %t.o && %{leak}
// RUN: %mask_m4 -Os %rng_fast -c %s -o %t.o && %{leak}

// Code for the value model fails both checks.
// RUN: %mask_m4 -O2 -DMASK_MODEL=MASK_MODEL_VALUE -c %s -o %t.o
// RUN: not %{leak} | FileCheck %s --check-prefix LEAKS
// RUN: not mask-verify --model transition %t.o | FileCheck %s --check-prefix FLAWED
// LEAKS: leaks:
// FLAWED: flaw [transition

// A slow generator is never read before it is ready.
// RUN: %mask_m4 -O2 -DMASK_ORDER=7 %rng_polling -c %s -o %t.o
// RUN: mask-sim --rng polling --rng-period 61 %t.o | FileCheck %s --check-prefix POLLED
// POLLED: random_words={{[1-9][0-9]*}} stale_reads=0
#include <maskpass/mask.h>

static uint32_t rotr(uint32_t x, unsigned n) { return x >> n | x << (32 - n); }

// More words than registers, and a product that needs a refresh.
MASKED void permute(MASK_SECRET uint32_t s[static 7]) {
  for (uint32_t round = 0; round < 5; ++round) {
    uint32_t t[7];
    for (int i = 0; i < 7; ++i)
      t[i] = s[i] ^ (~s[(i + 1) % 7] & s[(i + 2) % 7]);
    t[0] ^= (t[1] | rotr(t[1], 5)) ^ round;
    for (int i = 0; i < 7; ++i)
      s[i] = t[3 * i % 7] ^ rotr(t[i], i + 1);
  }
}
