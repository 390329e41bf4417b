// The drop-in writes back only the 16 bytes of ct that the call wrote, and not the tag behind them.
#include <maskpass/mask.h>
#include <stddef.h>
#include <stdint.h>

MASKED void seal(MASK_SECRET uint8_t tag[static 4], MASK_SECRET uint8_t *ct, MASK_SECRET const uint8_t key[static 32], unsigned n) {
  for (unsigned i = 0; i < 32; i++)
    if (i < n)
      ct[i] ^= key[i];
  for (int i = 0; i < 4; i++)
    tag[i] = key[i] ^ key[i + 4];
}
void test(uint8_t *b) { seal(b + 16, b, b + 64, 16); }
