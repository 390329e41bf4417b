// DEFINE: %{refused} = not %mask_m4 -c %s -o %t.o
// RUN: %{refused} -DMASK_SCHEME=MASK_SCHEME_TOFFOLI -DMASK_ORDER=3 2>&1 | FileCheck %s --check-prefix=TOFFOLI
// RUN: %{refused} -DMASK_SCHEME=MASK_SCHEME_SLICED -DMASK_ORDER=2 2>&1 | FileCheck %s --check-prefix=SLICED
// RUN: %{refused} -DMASK_SCHEME=MASK_SCHEME_SLICED -DMASK_ORDER=63 2>&1 | FileCheck %s --check-prefix=SLICED
// RUN: %{refused} -DMASK_SCHEME=MASK_SCHEME_SLICED -DMASK_MODEL=MASK_MODEL_TRANSITION 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MODEL
// RUN: %{refused} -DMASK_SCHEME=MASK_SCHEME_TOFFOLI -DMASK_ORDER=2 -DMASK_MODEL=MASK_MODEL_TRANSITION 2>&1 \
// RUN:   | FileCheck %s --check-prefix=MODEL
// RUN: %{refused} -DMASK_SCHEME=MASK_SCHEME_TOFFOLI -DMASK_FEWER_RANDOMS=1 2>&1 | FileCheck %s --check-prefix=FEWER
// RUN: %{refused} -DMASK_SCHEME=MASK_SCHEME_LINEAR -DMASK_ORDER=2 2>&1 | FileCheck %s --check-prefix=LINEAR
// RUN: %{refused} -DMASK_SCHEME=MASK_SCHEME_LINEAR -DMASK_ROTATE_SHARES=1 2>&1 | FileCheck %s --check-prefix=ROTATED
#include <maskpass/mask.h>

MASKED void f(MASK_SECRET uint32_t s[static 3]) { s[0] ^= s[1] & s[2]; }

// TOFFOLI: error: MASK_SCHEME_TOFFOLI needs MASK_ORDER 1 or 2, not 3
// SLICED:  error: MASK_SCHEME_SLICED needs MASK_ORDER 1, 3, 7, 15 or 31
// MODEL:   error: {{.*}} has no MASK_MODEL_TRANSITION; use MASK_MODEL_VALUE
// FEWER:   error: MASK_FEWER_RANDOMS needs MASK_SCHEME_ISW or MASK_SCHEME_PINI
// LINEAR:  error: MASK_SCHEME_LINEAR needs MASK_ORDER 1, not 2
// ROTATED: error: MASK_ROTATE_SHARES does not go with MASK_SCHEME_LINEAR
