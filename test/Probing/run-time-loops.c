// Without a flat circuit ISW is undecided, and the compiler's answer is PINI.
// RUN: sh -c 'mask-check --entry=counted %s; echo "exit $?"' | FileCheck %s --check-prefix=WRITTEN
// WRITTEN:      note: {{.*}} the compiler uses PINI gadgets; --fix gives that verdict
// WRITTEN-NEXT: note: --arg NAME=N checks ISW for one value of tweak, n
// WRITTEN-NEXT: counted: unknown {{.*}} known only at run time
// WRITTEN-NEXT: exit 3

// RUN: mask-check --fix --entry=counted %s | FileCheck %s --check-prefix=FIXED
// FIXED:      note: the compiler uses PINI gadgets for 'counted': a loop runs
// FIXED-NEXT: counted: secure in the register model at every order with PINI gadgets
// RUN: mask-check --fix --json --entry=counted %s | FileCheck %s --check-prefix=JSON
// JSON:      "verdict": "secure",
// JSON-NEXT: "refreshes": 0,
// JSON-NEXT: "minimal": false,
// JSON:      "gadgets": "pini",

// One trip count has a circuit. Only the fourth pass holds the attack.
// RUN: mask-check --entry=counted --arg n=0x300000000 %s | FileCheck %s --check-prefix=THREE
// THREE: secure in the register model for n=12884901888 at every order (3 products)
// RUN: not mask-check --entry=counted --arg n=0x400000000 --arg tweak=-1 %s | FileCheck %s --check-prefix=FOUR
// FOUR: note: the compiler uses PINI gadgets for 'counted'
// FOUR: attack in the register model for tweak=-1, n=17179869184 (4 products)

// A parameter also goes by its number in the source.
// RUN: mask-check --entry=counted --arg 3=0x300000000 %s | FileCheck %s --check-prefix=NUMBER
// NUMBER: secure in the register model for 3=12884901888 at every order (3 products)
// RUN: not mask-check --entry=counted --arg 3=1 --arg n=2 %s 2>&1 | FileCheck %s --check-prefix=TWICE
// TWICE: --arg n and --arg 3 are the same parameter

// RUN: not mask-check --entry=maskpass_ascon_aead128_decrypt --arg length=16 --arg ad_length=0 \
// RUN:   %root/ciphers/ascon-aead128/full.c | FileCheck %s --check-prefix=BITS
// BITS: attack: {{.*}}{0..31} leaks

// RUN: mask-check --entry=linear %s | FileCheck %s --check-prefix=LINEAR
// LINEAR: linear: secure in the register model at every order (0 products)

// RUN: mask-check --entry=linear -DMASK_SCHEME=MASK_SCHEME_SLICED %s | FileCheck %s --check-prefix=SCHEME
// SCHEME: note: this checks the circuit, not the gadgets of the scheme sliced

// RUN: sh -c 'for a in m=1 tweak=256 n; do mask-check --arg $a %s; echo "exit $?"; done' 2>&1 \
// RUN:   | FileCheck %s --check-prefix=BAD
// BAD:      no entry has a public integer 'm'
// BAD-NEXT: exit 2
// BAD-NEXT: --arg tweak does not fit in 8 bits
// BAD-NEXT: exit 2
// BAD-NEXT: --arg needs NAME=N
// BAD-NEXT: exit 2
#include <maskpass/mask.h>

MASKED void counted(MASK_SECRET uint32_t s[static 2], int8_t tweak, uint64_t n) {
  for (uint64_t pass = 0; pass < n >> 32; ++pass)
    s[0] = s[0] & (pass == 3 ? s[0] << 1 : mask_refresh(s[1]) ^ (uint32_t)tweak);
}

MASKED void linear(MASK_SECRET uint32_t s[static 2], unsigned rounds) {
  while (rounds--)
    s[0] ^= s[1] ^ s[0] << 1;
}
