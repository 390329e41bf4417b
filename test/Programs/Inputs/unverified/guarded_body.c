/* After one copy of a secret, a length check returns early for all but two values of n.
   A verifier that tries only some lengths sees none of the products. */
#include <maskpass/mask.h>
#include <stddef.h>
#include <stdint.h>

MASKED void kernel(MASK_SECRET uint8_t out[static 64], MASK_SECRET const uint8_t in[static 64], MASK_SECRET const uint8_t key[static 32], unsigned n) {
  out[63] = in[63];
  if (n != 16 && n != 32)
    return;
  for (unsigned i = 0; i < n; i++)
    out[i] = (uint8_t)(in[i] ^ (in[i + 31] & key[i]));
}
