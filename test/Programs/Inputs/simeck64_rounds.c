/* Simeck64/128 on in[0..7] for n rounds (44 is the standard): AND of a word with its own rotation, run-time round count, key schedule on the fly, a public LFSR beside secret words. */
#include <maskpass/mask.h>
#include <stddef.h>
#include <stdint.h>

#define ROL(v, by) ((v) << (by) | (v) >> (32 - (by)))
#define MIX(v) (((v) & ROL(v, 5)) ^ ROL(v, 1))

static uint32_t word_at(const uint8_t *p, int index) {
  p += 4 * index;
  return p[0] + ((uint32_t)p[1] << 8) + ((uint32_t)p[2] << 16) + ((uint32_t)p[3] << 24);
}

MASKED void kernel(MASK_SECRET uint8_t out[64], MASK_SECRET const uint8_t in[64], MASK_SECRET const uint8_t key[32], unsigned n) {
  uint32_t right = word_at(in, 0), left = word_at(in, 1);
  uint32_t k0 = word_at(key, 0), k1 = word_at(key, 1), k2 = word_at(key, 2), k3 = word_at(key, 3);
  unsigned lfsr = 0x3f;
  while (n--) {
    uint32_t t = right ^ MIX(left) ^ k0;
    right = left;
    left = t;
    t = k0 ^ MIX(k1) ^ 0xfffffffcu ^ (lfsr & 1);
    k0 = k1;
    k1 = k2;
    k2 = k3;
    k3 = t;
    lfsr = lfsr >> 1 | ((lfsr ^ lfsr >> 1) & 1) << 5;
  }
  for (int i = 0; i < 4; i++) {
    out[i] = (uint8_t)(right >> 8 * i);
    out[4 + i] = (uint8_t)(left >> 8 * i);
  }
}
