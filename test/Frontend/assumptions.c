// What the evaluator cannot follow is refused, where running on would give a wrong result.
// RUN: not %mask_m4 -O1 -gline-tables-only -ferror-limit=0 -c %s -o %t.o 2>&1 | FileCheck %s
#include <maskpass/mask.h>

__attribute__((returns_twice)) int setjmp(void *);
void use_address(uintptr_t), use_buffer(void *);
uintptr_t parked;
static const uint8_t table[16] = {1, 2, 3};

// CHECK: assumptions.c:[[@LINE+1]]:{{.*}} error: a pointer to secret memory reaches unmasked code
MASKED void as_number(MASK_SECRET uint8_t *x) { use_address((uintptr_t)x + 1); }

MASKED void parked_number(MASK_SECRET uint8_t *x) {
  // CHECK: assumptions.c:[[@LINE+1]]:{{.*}} error: a pointer to secret memory is stored where it cannot be followed
  parked = (uintptr_t)x + 1;
  x[0] = *(uint8_t *)parked;
}

// CHECK: assumptions.c:[[@LINE+1]]:{{.*}} error: masked code cannot call setjmp
MASKED void twice(MASK_SECRET uint8_t *x, void *jump) { x[0] ^= (uint8_t)setjmp(jump); }

MASKED void growing(MASK_SECRET uint8_t *x, unsigned n) {
  while (n--)
    // CHECK: assumptions.c:[[@LINE+1]]:{{.*}} error: masked code cannot call alloca in a loop
    *(uint8_t *)__builtin_alloca(1) = x[n];
}

MASKED void aligned(MASK_SECRET uint8_t *x) {
  _Alignas(32) uint8_t buffer[32];
  // CHECK: assumptions.c:[[@LINE+1]]:{{.*}} error: masked code cannot align a local to 32 bytes
  use_buffer(buffer);
  x[0] ^= buffer[0];
}

MASKED void rows_by_bytes(MASK_SECRET uint8_t *x, unsigned n) {
  const uint8_t *rows[2] = {table + (x[0] & 7), table}, *row;
  for (unsigned i = 0; i < sizeof row; i++)
    // CHECK: assumptions.c:[[@LINE+1]]:{{.*}} error: an address that depends on a secret
    ((char *)&row)[i] = ((char *)&rows[n & 1])[i];
  x[1] = *row;
}
