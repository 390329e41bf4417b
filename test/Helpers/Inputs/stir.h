// A keyed permutation that is large and slow enough to stay a function.
#include <maskpass/mask.h>

static inline uint32_t turn(uint32_t x, unsigned by) { return x << by | x >> (32 - by); }

static void stir(uint32_t to[6], const uint32_t from[6], const uint32_t key[6]) {
  uint32_t s[6];
  for (int i = 0; i < 6; i++)
    s[i] = from[i] ^ key[i];
  for (uint32_t round = 0; round < 14; round++) {
    for (int i = 0; i < 6; i++)
      s[i] ^= turn(s[(i + 1) % 6], 3 + i) & ~s[(i + 2) % 6];
    for (int i = 0; i < 6; i++)
      s[i] ^= turn(s[(i + 4) % 6], 9) | s[(i + 3) % 6];
    s[5] ^= round;
  }
  // It reads the key after it has begun to write, so an overlap of the two shows.
  for (int i = 0; i < 6; i++)
    to[i] = s[i] ^ key[5 - i];
}
