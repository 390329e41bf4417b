// A small block that stays within the call becomes a local, and needs no allocator.
// RUN: mask-sim --compare 40 %s
// RUN: %mask_m4 -O0 -c %s -o %t.o && mask-verify %t.o
// RUN: llvm-nm --undefined-only %t.o | FileCheck %s --implicit-check-not alloc --implicit-check-not free
// CHECK: mask_random
#include <maskpass/mask.h>

void *malloc(size_t), *calloc(size_t, size_t), free(void *);

struct inner {
  uint8_t bytes[8];
  unsigned used;
};
struct outer {
  void *inner;
  uint8_t last;
};

static struct outer *make(void) {
  struct outer *o = malloc(sizeof *o);
  if (o && !(o->inner = calloc(1, sizeof(struct inner)))) {
    free(o);
    return NULL;
  }
  return o;
}

// As in any local, `used` is public with no mark.
MASKED void nested(MASK_SECRET uint8_t x[static 8], uint8_t n) {
  struct outer *o = make();
  if (!o)
    return;
  struct inner *in = o->inner;
  for (unsigned i = 0; i < n % 12u; i++)
    in->bytes[in->used++ % 8] ^= o->last = x[i % 8];
  for (int i = 0; i < 8; i++)
    x[i] &= in->bytes[7 - i];
  free(o->inner);
  free(o);
}

MASKED void sometimes(MASK_SECRET uint8_t x[static 8], uint8_t n) {
  uint8_t *saved = NULL;
  if (n & 1) {
    saved = malloc(1 + (n >> 5));
    saved[n >> 5] = x[0];
  }
  x[0] = x[1];
  if (saved)
    x[1] = saved[n >> 5];
  free(saved);
}

MASKED void each_pass(MASK_SECRET uint8_t x[static 8], uint8_t n) {
  for (unsigned i = 0; i < n % 5u; i++) {
    uint8_t *pair = calloc(2, 1);
    pair[i & 1] = x[i];
    x[i + 1] ^= pair[0];
    free(pair);
  }
}
