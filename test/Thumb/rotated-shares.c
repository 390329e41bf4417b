// MASK_ROTATE_SHARES keeps every result and every proof.
// DEFINE: %{rotated} = %mask_m4 -O2 -DMASK_ROTATE_SHARES=1 -c %s -o %t.o
// RUN: FLAGS=-DMASK_ROTATE_SHARES=1 STEP=16 %compare %s %t m4:-O2:1 m4:-O0:2 m4:-Os:3
// RUN: FLAGS="-DMASK_ROTATE_SHARES=1 -DMASK_SCHEME=MASK_SCHEME_TOFFOLI" STEP=16 %compare %s %t m4:-O2:1 m4:-O2:2
// RUN: %{rotated} && mask-verify %t.o
// RUN: %{rotated} -DMASK_ORDER=2 -DMASK_SCHEME=MASK_SCHEME_PINI && mask-verify %t.o
// RUN: %{rotated} -DMASK_ORDER=3 %rng_fast && mask-verify %t.o
// RUN: %{rotated} -DMASK_SCHEME=MASK_SCHEME_TOFFOLI %rng_fast
// RUN: %mask_m4 -O2 -DMASK_ROTATE_SHARES=1 -DMASK_SCHEME=MASK_SCHEME_TOFFOLI -c %root/ciphers/xoodoo/xoodoo.c -o %t.o
// RUN: mask-verify %t.o

// Code for the value model stands for a core that leaks in a way that the compiler does not know.
// Shares that follow each other show the secret there, but with offsets only where they are loaded
// and stored.
// DEFINE: %{count} = mask-sim --leak 1500 --model transition --json %rng_fast -DMASK_MODEL=MASK_MODEL_VALUE \
// DEFINE:   %root/ciphers/xoodoo/xoodoo.c
// RUN: not %{count} > %t.aligned
// RUN: not %{count} -DMASK_ROTATE_SHARES=1 > %t.rotated
// RUN: %python -c "import json, sys; a, r = (json.load(open(f))['leaking'] for f in sys.argv[1:]); \
// RUN:   assert 8 * r < a, (a, r)" %t.aligned %t.rotated

// RUN: not %{rotated} -DMASK_ORDER=4 2>&1 | FileCheck %s --check-prefix ORDER
// RUN: not %{rotated} -DMASK_SCHEME=MASK_SCHEME_SLICED 2>&1 | FileCheck %s --check-prefix SLICED
// RUN: not %mask_host -DMASK_ROTATE_SHARES=1 -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix HOST
// ORDER: error: MASK_ROTATE_SHARES needs MASK_ORDER 1, 2 or 3, not 4
// SLICED: error: MASK_ROTATE_SHARES does not go with MASK_SCHEME_SLICED
// HOST: error: MASK_ROTATE_SHARES needs a Thumb-2 target
#include "../Frontend/Inputs/kernel.h"

static uint32_t rotr(uint32_t x, unsigned n) { return x >> (n & 31) | x << (-n & 31); }

KERNEL {
  uint32_t a = get32(in), b = get32(in + 4), c = get32(key);
  for (uint32_t round = 0; round < 100; ++round) {
    a ^= rotr(b, 3);
    b ^= rotr(c, 11);
    c ^= a << 2 ^ b >> 9;
    a ^= (~b & rotr(c, n)) ^ round ^ 0x12345678;
    b = __builtin_bswap32(b) ^ (uint32_t)((int32_t)a >> 3) ^ (c & n) ^ in[round & 63];
    c = (n & round ? c : c ^ a) ^ b << (n & 7);
  }
  put32(out, a);
  put32(out + 4, b);
  put32(out + 8, c);
}
