// RUN: %emit_ir -DMASK_ORDER=1 %s | %opt_mask -passes='mask<print-after=share>' -disable-output \
// RUN:   | FileCheck %s --check-prefix=WORDS --implicit-check-not=branch
// RUN: %emit_ir -DMASK_ORDER=31 -DMASK_CODE_BUDGET=0 %s | %opt_mask -passes='mask<print-after=share>' -disable-output \
// RUN:   | FileCheck %s --check-prefix=FUSED --implicit-check-not=branch
// RUN: %emit_ir -DMASK_ORDER=31 -DMASK_FUSION=0 %s \
// RUN:   | %opt_mask -passes='mask<print-after=share>' -disable-output \
// RUN:   | FileCheck %s --check-prefix=APART
#include <maskpass/mask.h>

MASKED void f(MASK_SECRET uint32_t out[static 1], MASK_SECRET const uint32_t in[static 4]) {
  out[0] = (in[0] ^ in[1] << 3) & ~(in[2] ^ in[3]);
}

// Two shares are words, and the gadget is inline.
// WORDS:     = not
// WORDS-NOT: = not
// WORDS:     = random
// WORDS-NOT: = random

// Many shares get one loop before the gadget and one after it.
// FUSED: branch
// FUSED: gadget
// FUSED: branch

// APART-COUNT-8: branch
// APART:         gadget
