// Entries share their helper under each scheme, generator and target.
// DEFINE: %{flags} =
// DEFINE: %{check} = %mask_m4 -O2 %{flags} -c %s -o %t.o \
// DEFINE:   && llvm-nm %t.o | grep -c '\.helper' | grep -x 1 \
// DEFINE:   && mask-sim --compare 2 %t.o --source %s && mask-verify %t.o
// REDEFINE: %{flags} = -DMASK_SCHEME=MASK_SCHEME_LINEAR
// RUN: %{check}
// REDEFINE: %{flags} = -DMASK_SCHEME=MASK_SCHEME_TOFFOLI
// RUN: %{check}
// REDEFINE: %{flags} = -DMASK_ORDER=4 -DMASK_RNG=MASK_RNG_POOL -DMASK_MODEL=MASK_MODEL_VALUE
// RUN: %{check}
// REDEFINE: %{flags} = -DMASK_ORDER=2 -DMASK_CODE_BUDGET=3000 -DMASK_SCHEME=MASK_SCHEME_PINI
// RUN: %{check}

// RUN: %mask_host -O1 -S -emit-llvm %s -o - | grep -c '^define.*\.helper' | grep -x 1
// RUN: STEP=64 %compare %s %t host:-O1:2
#include "../Frontend/Inputs/kernel.h"
#include "Inputs/stir.h"

static MASKED void rekey(MASK_SECRET uint32_t key[static 6]) {
  static const uint32_t label[6] = {7};
  stir(key, label, key);
}

KERNEL {
  uint32_t x[6], k[6];
  memcpy(x, in, sizeof x);
  memcpy(k, key, sizeof k);
  rekey(k);
  stir(x, x, k);
  memcpy(out, x, sizeof x);
}
