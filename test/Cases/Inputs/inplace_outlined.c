// With out exactly over in, a helper that stays a function reads what it has written.
#include <maskpass/mask.h>
#include <stddef.h>
#include <stdint.h>

static void mix(uint8_t *d, const uint8_t *s, const uint8_t *k) {
  for (int r = 0; r < 6; r++)
    for (int i = 0; i < 16; i++)
      d[i] = (s[i] & s[(i + 5) & 15]) ^ s[(i + 15) & 15] ^ (k[i] + r) ^ (s[(i + 3) & 15] | k[(i + r) & 15]);
}
MASKED void kernel(MASK_SECRET uint8_t *out, MASK_SECRET const uint8_t *in, MASK_SECRET const uint8_t *key, unsigned n) {
  uint8_t t[16];
  mix(t, in, key);
  mix(out, in, key);
  mix(out + 16, t, key);
}
