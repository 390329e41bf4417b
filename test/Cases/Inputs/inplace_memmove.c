// Prepends a header. With out exactly over in, the memmove must copy backwards.
#include <maskpass/mask.h>
#include <stddef.h>
#include <stdint.h>
void *memcpy(void *, const void *, size_t), *memmove(void *, const void *, size_t), *memset(void *, int, size_t);
MASKED void kernel(MASK_SECRET uint8_t *out, MASK_SECRET const uint8_t *in, MASK_SECRET const uint8_t *key, unsigned n) {
  memmove(out + 4, in, n < 60 ? n : 60);
  memcpy(out, key, 4);
}
