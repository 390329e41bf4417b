// Entries that touch the same bytes in every call need no dry run.
// RUN: %S/Inputs/check.sh %build %s %t host:-O0:2 m4:-Os:1
// RUN: llvm-nm %t.masked.o | not grep dry_run
#include "kernels.h"

ENTRY mix(SECRET *out, const SECRET *in, const SECRET key[static 8], unsigned n) {
  for (int i = 0; i < 8; i++)
    out[i] = in[i] ^ key[i] ^ (uint8_t)n;
  return 0;
}

// Less than the declared size is touched, and not from the start.
ENTRY inner(SECRET a[static 16], SECRET b[static 16], SECRET c[static 32], unsigned n) {
  a[3] = b[5] ^ c[2];
  a[9] ^= 1;
  c[4] = a[4];
  return 0;
}

ENTRY interleaved(SECRET *even, SECRET *odd, const SECRET *key, unsigned n) {
  const uint8_t k = key[0];
  for (int i = 0; i < 2; i++) {
    even[2 * i] ^= k;
    odd[2 * i + 1] ^= even[2 * i];
  }
  return 0;
}

ENTRY public_in(SECRET *out, const uint8_t *message, const SECRET *key, unsigned n) {
  for (int i = 0; i < 8; i++)
    out[i] = message[i] ^ key[i];
  return 0;
}

ENTRY public_out(uint8_t *out, const SECRET *in, const SECRET *key, unsigned n) {
  for (int i = 0; i < 8; i++)
    out[i] = mask_declassify((uint8_t)(in[i] ^ key[i]));
  return 0;
}

// In place, a public read would have to find a secret.
ENTRY public_reread(SECRET *out, const uint8_t *message, const SECRET *key, unsigned n) {
  out[0] = key[0];
  out[1] = message[0];
  return 0;
}

ENTRY rolled(SECRET state[static 9], const SECRET key[static 9], SECRET *unused, unsigned n) {
  static const uint8_t order[5] = {4, 0, 3, 1, 2};
  uint8_t k[7];
  COPY(k, key, 7);
  for (int round = 0; round < 900; round++)
    state[order[round % 5]] ^= k[round % 7] ^ (uint8_t)round;
  return 0;
}

// [static N] is a minimum.
ENTRY longer(SECRET out[static 12], const SECRET in[static 12], SECRET *unused, unsigned n) {
  const uint8_t last = in[18];
  for (int i = 0; i < 600; i++)
    out[i % 20] ^= last ^ (uint8_t)i;
  return 0;
}

ENTRY secret_test(SECRET *out, const SECRET *in, const SECRET *key, unsigned n) {
  if (key[0] & 1)
    out[2] = in[1];
  else
    out[2] = in[2];
  return 0;
}

KERNELS = {
    KERNEL(mix, 1, 1, 0),
    KERNEL(inner, 1, 1, 0),
    KERNEL(interleaved, 1, 1, 0),
    KERNEL(public_in, 1, 1, 0),
    KERNEL(public_out, 1, 1, 0),
    KERNEL(public_reread, 1, 1, NOT_IN_PLACE),
    KERNEL(rolled, 0, 0, 0),
    KERNEL(longer, 0, 0, 0),
    KERNEL(secret_test, 3, 3, UNSURE),
    {0},
};
