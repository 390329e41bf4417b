// A one-based secret index, 1 to 16: *(T + k - 1).
#include <maskpass/mask.h>
#include <stddef.h>
#include <stdint.h>
static const uint8_t T[16] = {3, 14, 15, 92, 65, 35, 89, 79, 32, 38, 46, 26, 43, 33, 83, 27};
MASKED void kernel(MASK_SECRET uint8_t *out, MASK_SECRET const uint8_t *in, MASK_SECRET const uint8_t *key, unsigned n) {
  for (int i = 0; i < 32; i++) {
    const unsigned k = (in[i] & 15) + 1;
    out[i] = *(T + k - 1);
  }
}
