// A small block may keep a larger one in a MASK_SECRET_POINTER.
// RUN: %mask_m4 -O2 -c %s -o %t.o && mask-verify %t.o
// RUN: llvm-nm %t.o | FileCheck %s
// CHECK: maskpass.allocate
#include <maskpass/mask.h>

void *malloc(size_t), *calloc(size_t, size_t), free(void *);

struct holder {
  uint8_t *bytes;
  uint32_t key;
};
MASK_SECRET_POINTER(struct holder, bytes);

MASKED void hold(MASK_SECRET uint8_t x[static 8], unsigned n) {
  struct holder *h = calloc(1, sizeof *h);
  if (!h)
    return;
  h->key = x[7];
  h->bytes = malloc(n + 8);
  if (h->bytes) {
    for (int i = 0; i < 8; i++)
      h->bytes[i] = x[i];
    x[0] = h->bytes[n & 7] ^ h->key;
  }
  free(h->bytes);
  free(h);
}
