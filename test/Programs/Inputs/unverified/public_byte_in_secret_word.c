/* A byte load of the public flag moves the whole word, and so a share. */
#include <maskpass/mask.h>
struct state {
  uint8_t key[3];
  MASK_PUBLIC uint8_t flag;
};
MASKED void kernel(MASK_SECRET struct state s[static 1]) {
  s->key[0] ^= s->key[1];
  if (s->flag)
    s->key[1] ^= s->key[2];
}
