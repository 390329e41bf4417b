/* The source of the object beside it, whose signature has a pointer field as public bytes only. */
#include <maskpass/mask.h>

struct keyed {
  uint32_t chain;
  const uint32_t *subkey;
  MASK_PUBLIC uint32_t count;
};

MASKED void tag(MASK_SECRET struct keyed *k, uint32_t message) {
  uint32_t x = message;
  for (int i = 0; i < 4; i++)
    x = (x << 7 | x >> 25) ^ (x & k->subkey[i]);
  k->chain ^= x ^ k->subkey[k->count++];
}
