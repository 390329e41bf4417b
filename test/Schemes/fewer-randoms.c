// DEFINE: %{fewer} = %mask_m4 -O2 %rng_fast -DMASK_FEWER_RANDOMS=1 -Rpass-analysis=mask -c %s -o %t.o
#include <maskpass/mask.h>

// RUN: %{fewer} -DMASK_ORDER=2 2>&1 | FileCheck %s --check-prefix=THREE
// RUN: %{fewer} -DMASK_ORDER=8 2>&1 | FileCheck %s --check-prefix=THREE
// THREE: remark: MASK_FEWER_RANDOMS changes nothing at this order

// The product on four shares is only SNI. It must feed one gadget input and nothing else.
// RUN: %{fewer} -DMASK_ORDER=3 2>&1 | FileCheck %s --check-prefix=FOUR
// RUN: mask-sim --entry chain %t.o | FileCheck %s -DWORDS=11 --check-prefix=DRAWN
// RUN: mask-verify --entry chain %t.o
// DRAWN: random_words=[[WORDS]]{{( |$)}}

// RUN: %{fewer} -DMASK_ORDER=5 2>&1 | FileCheck %s --check-prefix=SIX
// RUN: mask-sim --entry chain %t.o | FileCheck %s -DWORDS=24 --check-prefix=DRAWN
// RUN: mask-verify --entry chain %t.o

// PINI needs a refresh too, which costs more than is saved.
// RUN: %{fewer} -DMASK_ORDER=5 -DMASK_SCHEME=MASK_SCHEME_PINI 2>&1 | FileCheck %s --check-prefix=PINI
// PINI: remark: 0 of the 2 products

// RUN: %{fewer} -DMASK_ORDER=31 2>&1 | FileCheck %s --check-prefix=MANY
// RUN: mask-sim --entry chain %t.o | FileCheck %s -DWORDS=830 --check-prefix=DRAWN
// RUN: mask-verify --entry chain %t.o

// FOUR: remark: 1 of the 2 products in the code draw 5 random words in place of 6
// SIX:  remark: 2 of the 2 products in the code draw 12 random words in place of 15
// MANY: remark: 2 of the 2 products in the code draw 415 random words in place of 496
MASKED MASK_SECRET uint32_t chain(MASK_SECRET const uint32_t s[static 3]) {
  return ~(s[0] & s[1]) >> 3 & s[2];
}

// FOUR: remark: 0 of the 2 products
MASKED MASK_SECRET uint32_t summed(MASK_SECRET const uint32_t s[static 4]) {
  return ((s[0] & s[1]) ^ s[2]) & s[3];
}

// FOUR: remark: 0 of the 3 products
MASKED void read_twice(MASK_SECRET uint32_t s[static 4]) {
  const uint32_t product = s[0] & s[1];
  s[2] &= product;
  s[3] &= product;
}
