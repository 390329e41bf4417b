// RUN: %mask_m4 -O2 %rng_fast -DMASK_SCHEME=MASK_SCHEME_SLICED -DMASK_ORDER=31 -Rpass-analysis=mask -c %s -o %t.o 2>&1 | FileCheck %s
// mask-sim also requires a leak with the masks off.
// RUN: mask-sim --leak 500 %t.o
#include <maskpass/mask.h>

MASKED void f(MASK_SECRET uint32_t s[static 3]) { s[0] ^= s[1] & s[2]; }

// CHECK: remark: share slicing resists probes on single bits only: {{.*}} no proof at this order
