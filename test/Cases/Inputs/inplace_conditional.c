// With out exactly over in, a store under a secret test changes in[] too.
#include <maskpass/mask.h>
#include <stddef.h>
#include <stdint.h>
MASKED void kernel(MASK_SECRET uint8_t *out, MASK_SECRET const uint8_t *in, MASK_SECRET const uint8_t *key, unsigned n) {
  for (int i = 0; i < 4; i++)
    if (key[i] & 2)
      out[i] = ~in[i];
  for (int i = 0; i < 4; i++)
    out[4 + i] = in[i];
}
