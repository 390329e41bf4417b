/* Two entries, to be masked under different schemes. */
#include <maskpass/mask.h>

#ifdef FIRST
/* Words 0 and 1 are a key, and 2 and 3 the state. */
MASKED void first(MASK_SECRET uint32_t s[static 4]) {
  s[2] ^= s[0] & s[1];
  s[3] = s[2] & ~s[0];
}
#else
/* Multiplies the outputs of `first` by each other and by its inputs. */
MASKED void second(MASK_SECRET uint32_t out[static 5],
                   MASK_SECRET const uint32_t s[static 4]) {
  const uint32_t k0 = s[0], k1 = s[1], x = s[2], y = s[3];
  out[0] = x & k0;
  out[1] = x & k1;
  out[2] = y & k0;
  out[3] = y & k1;
  out[4] = x & y;
}
#endif
