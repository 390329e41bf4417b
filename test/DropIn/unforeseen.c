// A declassified value, or the result of plain code, decides what these entries touch.
// RUN: %S/Inputs/check.sh %build %s %t host:-Os:2 m4:-O2:1
#include "kernels.h"

ENTRY opens(SECRET out[static 16], const uint8_t *text, const SECRET *key, unsigned n) {
  if (mask_declassify(key[0] & 1))
    return -1;
  for (unsigned i = 0; i < n; i++)
    out[i] = text[i] ^ key[1];
  return 0;
}

ENTRY either_arm(SECRET a[static 16], SECRET b[static 16], const SECRET *key, unsigned n) {
  if (mask_declassify(key[0] & 1) && n > 2)
    a[n] = 0;
  else if (mask_declassify(key[0] & 2))
    for (unsigned i = 0; i < n; i++)
      b[i] ^= 1;
  a[0] ^= key[1];
  return 0;
}

ENTRY stops_early(SECRET out[static 16], const SECRET in[static 16], SECRET *unused, unsigned n) {
  unsigned i = 0;
  for (; i < n; i++) {
    if (mask_declassify(in[i] < 20))
      break;
    out[i] = in[i] ^ 3;
  }
  return (int)i;
}

ENTRY at_index(SECRET out[static 16], const SECRET in[static 16], const SECRET *key, unsigned n) {
  const unsigned index = mask_declassify(key[0] & 15);
  out[index] = in[15 - index];
  return 0;
}

ENTRY rejects(SECRET out[static 12], const SECRET in[static 32], SECRET *unused, unsigned n) {
  unsigned kept = 0;
  for (unsigned i = 0; i < 32 && kept < n; i++)
    if (mask_declassify(in[i] & 1))
      out[kept++] = in[i];
  return (int)kept;
}

ENTRY until_zero(SECRET *state, SECRET *count, SECRET *unused, unsigned n) {
  do {
    state[0] >>= 1;
    state[2] ^= state[0];
  } while (mask_declassify(state[0] != 0));
  count[1] = state[2];
  return 0;
}

ENTRY plain_length(SECRET out[static 16], const SECRET *key, SECRET *unused, unsigned n) {
  n = opaque(n);
  for (unsigned i = 0; i < n; i++)
    out[i] = key[0] ^ (uint8_t)i;
  return 0;
}

ENTRY plain_reach(SECRET *sum, const SECRET in[static 16], const SECRET other[static 24], unsigned n) {
  const uint8_t *from = n & 1 ? in : other;
  uint8_t total = 0;
  for (unsigned i = opaque(n); i--;)
    total ^= from[i];
  *sum = total;
  return (int)n;
}

ENTRY far_index(SECRET out[static 16], const SECRET *key, SECRET *unused, unsigned n) {
  out[(int)opaque(15 - n)] = key[0];
  return 0;
}

ENTRY asserts(SECRET out[static 16], const SECRET *key, SECRET *unused, unsigned n) {
  if (mask_declassify(key[0] & key[1]) > opaque(255))
    __builtin_trap();
  for (unsigned i = 0; i < n; i++)
    out[i] ^= key[2];
  return 0;
}

KERNELS = {
    KERNEL(opens, 16, 24, UNSURE),
    KERNEL(either_arm, 15, 20, UNSURE),
    KERNEL(stops_early, 16, 20, UNSURE),
    KERNEL(at_index, 9, 9, UNSURE),
    KERNEL(rejects, 12, 16, UNSURE),
    KERNEL(until_zero, 3, 3, UNSURE),
    KERNEL(plain_length, 16, 40, UNSURE),
    KERNEL(plain_reach, 16, 40, UNSURE),
    KERNEL(far_index, 15, 30, UNSURE),
    KERNEL(asserts, 16, 20, UNSURE),
    {0},
};
