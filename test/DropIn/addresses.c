// These entries look at their pointers, which on shares are other ones.
// RUN: %S/Inputs/check.sh %build %s %t host:-O2:1 m4:-O2:1
#include "kernels.h"

ENTRY compares(const SECRET *a, const SECRET *b, SECRET *c, unsigned n) {
  c[0] = a[0] ^ b[0];
  return (a == b) + 2 * (a < b) + 4 * (c >= a);
}

ENTRY copies_first(SECRET out[static 16], const SECRET in[static 16], const SECRET *key, unsigned n) {
  if (out != in)
    MOVE(out, in, n);
  out[0] ^= key[0];
  return 0;
}

ENTRY copies_public(SECRET out[static 16], const uint8_t *message, SECRET *unused, unsigned n) {
  if (out != message)
    MOVE(out, message, n);
  for (unsigned i = 0; i < n; i++)
    out[i] ^= 0x36;
  return 0;
}

ENTRY refuses_overlap(SECRET out[static 16], const uint8_t *message, SECRET *unused, unsigned n) {
  const uintptr_t to = (uintptr_t)out, from = (uintptr_t)message;
  if (to < from + n && from < to + n)
    return -1;
  for (unsigned i = 0; i < n; i++)
    out[i] = message[i];
  return 0;
}

ENTRY alignment(SECRET out[static 16], const SECRET *key, SECRET *unused, unsigned n) {
  out[0] = key[0] ^ ((uintptr_t)out & 7);
  return (int)((uintptr_t)key & 3);
}

ENTRY follows(SECRET a[static 16], SECRET b[static 16], SECRET *unused, unsigned n) {
  for (unsigned i = 0; i < n; i++)
    a[i] ^= b[i];
  return n && a + n == b;
}

// Addresses in a local are no result, until one is read back as a number.
ENTRY gathers(SECRET out[static 1], const SECRET first[static 4], const SECRET second[static 6], unsigned n) {
  const struct {
    const uint8_t *at;
    size_t size;
  } parts[2] = {{first, 4}, {second, 6}};
  uint8_t sum = 0;
  for (unsigned i = 0; i < n; i++)
    for (size_t j = 0; j < parts[i].size; j++)
      sum ^= parts[i].at[j];
  out[0] = sum;
  return 0;
}

ENTRY parks(SECRET a[static 16], SECRET b[static 16], SECRET *unused, unsigned n) {
  const int follows[2] = {0, a + n == b};
  for (unsigned i = 0; i < n; i++)
    a[i] ^= b[i];
  return n && follows[n & 1];
}

KERNELS = {
    KERNEL(compares, 0, 0, 0),
    KERNEL(copies_first, 16, 20, 0),
    KERNEL(copies_public, 16, 20, 0),
    KERNEL(refuses_overlap, 16, 20, NOT_IN_PLACE),
    KERNEL(alignment, 0, 0, 0),
    KERNEL(follows, 15, 15, NOT_ADJACENT),
    KERNEL(gathers, 2, 2, 0),
    KERNEL(parks, 15, 15, NOT_ADJACENT),
    {0},
};
