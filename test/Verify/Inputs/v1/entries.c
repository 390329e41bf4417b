/* The source of the objects beside it, which have every key of the signature's format 1. */
#include <maskpass/mask.h>

struct context {
  MASK_PUBLIC uint32_t rounds;
  uint32_t state[2];
};

MASK_SECRET uint32_t key;

MASKED MASK_SECRET uint32_t step(MASK_SECRET struct context c[static 1], const uint8_t *salt,
                                 uint64_t counter, float unused) {
  for (uint32_t i = 0; i <= c->rounds; ++i)
    c->state[0] ^= (c->state[1] & key) ^ *salt ^ (uint32_t)counter;
  return c->state[0];
}

MASKED int is_odd(MASK_SECRET uint32_t x) { return (int)mask_declassify(x & 1); }
