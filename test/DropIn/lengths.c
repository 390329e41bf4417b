// Public arguments decide what these entries touch.
// RUN: %S/Inputs/check.sh %build %s %t host:-O2:1 m4:-O0:2
#include "kernels.h"

// The tag may follow a short text directly.
ENTRY seal(SECRET tag[static 4], SECRET *text, const SECRET key[static 32], unsigned n) {
  for (unsigned i = 0; i < 32; i++)
    if (i < n)
      text[i] ^= key[i];
  for (int i = 0; i < 4; i++)
    tag[i] = key[i] ^ key[i + 4];
  return 0;
}

ENTRY stream(SECRET out[static 16], const SECRET in[static 16], const SECRET key[static 16], unsigned n) {
  for (unsigned i = 0; i < n; i++)
    out[i] = in[i] ^ key[i % 16];
  return 0;
}

ENTRY reads_only(const SECRET a[static 16], const SECRET b[static 16], SECRET *sum, unsigned n) {
  uint8_t total = 0;
  while (n--)
    total ^= *a++ ^ (uint8_t)(*b++ << 1);
  *sum = total;
  return 0;
}

ENTRY every_other(SECRET even[static 24], SECRET odd[static 24], const SECRET *key, unsigned n) {
  for (unsigned i = 0; i < n; i++) {
    even[2 * i] ^= key[0];
    odd[2 * i] = even[2 * i] ^ 1;
  }
  return 0;
}

ENTRY backwards(SECRET a[static 16], const SECRET b[static 16], SECRET *unused, unsigned n) {
  a[8 - (int)n] = b[n];
  return 0;
}

ENTRY public_in(SECRET out[static 16], const uint8_t *message, const SECRET key[static 8], unsigned n) {
  for (unsigned i = 0; i < n; i++)
    out[i] = message[i] ^ key[i & 7];
  return 0;
}

ENTRY public_out(uint8_t *out, const SECRET in[static 16], const SECRET *key, unsigned n) {
  const uint8_t k = key[0];
  for (unsigned i = 0; i < n; i++)
    out[i] = mask_declassify((uint8_t)(in[i] ^ k));
  return 0;
}

// In place, the later of a public and a secret write counts.
ENTRY two_outputs(uint8_t *open, SECRET *hidden, const SECRET *key, unsigned n) {
  const uint8_t k = key[0];
  open[0] = 1;
  hidden[0] = k;
  hidden[1] = k;
  open[1] = 2;
  return 0;
}

ENTRY bulk(SECRET out[static 16], const SECRET in[static 16], SECRET wiped[static 16], unsigned n) {
  MOVE(out, in, n);
  FILL(wiped, 7, n / 2);
  return 0;
}

ENTRY chosen(SECRET a[static 16], SECRET b[static 12], const SECRET *key, unsigned n) {
  uint8_t *target = n & 1 ? a : b;
  target[n] ^= key[1];
  return 0;
}

ENTRY refuses(SECRET out[static 16], const SECRET in[static 16], SECRET *unused, unsigned n) {
  if (n > 16)
    return -1;
  for (uint64_t i = 0; i < n; i++)
    out[i] = (uint8_t)~in[i];
  return (int)n;
}

ENTRY local_table(SECRET out[static 16], const SECRET in[static 16], SECRET *unused, unsigned n) {
  uint8_t order[16];
  for (unsigned i = 0; i < n; i++)
    order[i] = (uint8_t)(n - 1 - i);
  for (unsigned i = 0; i < n / 2; i++)
    out[order[i]] = in[i];
  return 0;
}

// The entry writes what steers it, and reads that again.
ENTRY counted(SECRET out[static 16], uint8_t *count, const SECRET *key, unsigned n) {
  *count = 0;
  for (unsigned i = 0; i < n; i++)
    out[(*count)++] = key[0];
  return 0;
}

typedef struct {
  MASK_PUBLIC uint8_t position;
  uint8_t block[12];
} sponge;

ENTRY absorb(MASK_SECRET sponge *s, const SECRET in[static 16], SECRET out[static 16], unsigned n) {
  s->position = 3;
  for (unsigned i = 0; i < n; i++) {
    out[i] = s->block[s->position] ^= in[i];
    if (++s->position == 12)
      s->position = 0;
  }
  return s->position;
}

ENTRY each_element(MASK_SECRET sponge all[static 2], const SECRET *key, SECRET *unused, unsigned n) {
  for (unsigned i = 0; i < n; i++)
    all[i & 1].position = (uint8_t)i;
  for (unsigned i = 0; i < n; i++)
    all[i & 1].block[all[i & 1].position++ % 12u] = key[0];
  return 0;
}

KERNELS = {
    KERNEL(seal, 40, 40, 0),
    KERNEL(stream, 16, 40, 0),
    KERNEL(reads_only, 16, 20, 0),
    KERNEL(every_other, 12, 16, 0),
    KERNEL(backwards, 8, 20, 0),
    KERNEL(public_in, 16, 20, 0),
    KERNEL(public_out, 16, 20, 0),
    KERNEL(two_outputs, 0, 0, 0),
    KERNEL(bulk, 16, 20, 0),
    KERNEL(chosen, 11, 20, 0),
    KERNEL(refuses, 20, 20, 0),
    KERNEL(local_table, 16, 16, 0),
    KERNEL(counted, 16, 20, NOT_IN_PLACE),
    KERNEL(absorb, 16, 20, NOT_IN_PLACE),
    KERNEL(each_element, 9, 9, NOT_IN_PLACE),
    {0},
};
