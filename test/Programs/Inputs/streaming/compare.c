/* With no bytes to compare, the difference is a sharing of a constant. */
#include <maskpass/mask.h>

MASKED int differs(MASK_SECRET const uint8_t *a, const uint8_t *b, size_t length) {
  uint8_t difference = 0;
  for (size_t i = 0; i < length; i++)
    difference |= a[i] ^ b[i];
  return mask_declassify(difference != 0);
}
