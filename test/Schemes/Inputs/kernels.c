// Small entries for the leakage tests. -DNAME picks one.
#include "../../../scripts/maskbench/extra/sboxes.h"
#include <maskpass/mask.h>

MASKED void kernel(MASK_SECRET uint32_t x[static 3]) {
#if defined(BYTES)
  x[0] = aes_substitute(x[0]);
#elif defined(NIBBLES)
  x[0] = present_substitute(x[0]);
#elif defined(BYTE)
  x[0] = aes_sbox[x[0] & 255];
#elif defined(NIBBLE)
  x[0] = present_sbox[x[0] & 15];
#elif defined(BIT)
  // In a sliced word, the shares of any other bit would be noise.
  x[2] ^= (x[0] & 1) & (x[1] & 1);
#elif defined(ROTATED)
  x[0] ^= x[1] & (x[1] << 5 | x[1] >> 27);
  x[1] ^= ~x[0] & x[1] >> 3;
#elif defined(CHAIN)
  x[0] = x[0] & x[1] & x[2];
#endif
}
