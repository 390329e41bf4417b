/* local.o is this file at -O2. Its signature has a frame, arrays and restrict. */
#include <maskpass/mask.h>

MASKED void pick(MASK_SECRET uint32_t *restrict out, MASK_SECRET const uint32_t in[static 4],
                 unsigned i, unsigned j) {
  uint32_t local[4] = {in[0], in[1], in[2], in[3]};
  local[i & 3] &= in[0];
  *out = local[j];
}
