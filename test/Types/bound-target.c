// A parameter is an output if the entry points a secret pointer at it and writes through that.
// RUN: mask-sim --compare 10 %s
#include <maskpass/mask.h>

struct keyed {
  uint32_t chain, *key;
};
MASK_SECRET_POINTER(struct keyed, key);

MASKED void bind(MASK_SECRET struct keyed *k, MASK_SECRET uint32_t key[static 2]) {
  k->key = key;
  k->key[0] ^= k->chain & key[1];
}
