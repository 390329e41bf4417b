// RUN: %mask_host --target=thumbv6m-none-eabi -ffreestanding -O2 %rng_polling -c %s -o %t.o
// RUN: mask-sim --rng polling %t.o | FileCheck %s
// RUN: %mask_host --target=thumbv6m-none-eabi -ffreestanding -O2 %rng_fast -c %s -o %t.o
// RUN: mask-sim %t.o | FileCheck %s
// RUN: mask-sim --rng polling %t.o | FileCheck %s --check-prefix=HASTY
// RUN: not %mask_host -DMASK_MODEL=MASK_MODEL_TRANSITION -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MODEL
#include <maskpass/mask.h>

MASKED void f(MASK_SECRET uint32_t out[static 2], MASK_SECRET const uint32_t in[static 3]) {
  out[0] = in[0] & in[1];
  out[1] = in[1] & in[2];
}

// CHECK: random_words=2 stale_reads=0
// HASTY: random_words=2 stale_reads=1
// MODEL: error: MASK_MODEL_TRANSITION needs a Thumb-2 Cortex-M target
