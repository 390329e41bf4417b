/* Programs in which a mask would cancel, if it were used again without care.
 * CASE picks one. */
#include <maskpass/mask.h>

/* Public, and unknown to the compiler. */
volatile const uint32_t pattern = 0x00FF0F35, passes = 3;

static uint32_t rotl(uint32_t x, unsigned n) { return x << n | x >> (32 - n); }

MASKED void f(MASK_SECRET uint32_t s[static 8]) {
  uint32_t x = s[0], y = s[1], z = s[2];
#if CASE == 1 /* Words, gates and the shifter. */
  z ^= x & y;
  s[0] = z ^ rotl(s[2], 1);
  s[1] = (z & 1) & (z >> 1);
  s[2] = (uint8_t)x & (uint8_t)rotl(x, 8);
  s[3] = (x | rotl(x, 7)) ^ x;
#elif CASE == 2 /* A product that goes round a loop. */
  for (uint32_t i = passes; i; --i) {
    x &= y;
    z = i % 2 ? z ^ x : z & rotl(x, 3);
  }
  s[0] = x;
  s[2] = z;
#elif CASE == 3 /* Public masks, shifts and indices. */
  z ^= x & y;
  s[0] = (z ^ (pattern & (x ^ z))) & x;
  s[1] = z & (z >> (pattern & 7));
  s[4 + (pattern & 3)] = z;
  s[2] = z & s[4 + (pattern >> 2 & 3)];
#elif CASE == 4 /* Sums of related words. */
  z ^= x & y;
  s[0] = z + pattern;
  s[1] = z + (x << 1);
  s[2] = z + rotl(z, 5);
#elif CASE == 5 /* A table, a refresh and a public result. */
  static const uint8_t table[16] = {12, 5, 6, 11, 9, 0, 10, 13,
                                    3, 14, 15, 8, 4, 7, 1, 2};
  z = mask_refresh(z ^ (x & y));
  s[0] = table[z & 15] & z;
  s[1] = z & (y ^ mask_declassify(mask_refresh(z) ^ z));
#endif
}
