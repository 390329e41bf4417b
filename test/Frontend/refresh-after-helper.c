// The refresh of what a helper wrote must wait for the entry's own stores to that word.
// RUN: mask-sim --compare 5 -Oz %s
// RUN: %mask_m4 -Oz -c %s -o %t.o && mask-verify %t.o
#include <maskpass/mask.h>

static void layer(uint8_t *to, const uint8_t *a, const uint8_t *b) {
  for (int i = 0; i < 12; ++i)
    to[i] = a[(i + 7) % 12] ^ b[(i + 6) % 12] ^ (a[(i + 3) % 12] & a[(i + 4) % 12]);
}

MASKED void mix(MASK_SECRET uint8_t *out, MASK_SECRET const uint8_t *in, MASK_SECRET const uint8_t *key) {
  uint8_t t[12];
  layer(t, in, key);
  layer(out, t, key);
  layer(out, in, key);
  layer(out + 12, t, key);
  for (int i = 0; i < 2; ++i)
    out[3 + i] = in[i] & ~key[i];
}
