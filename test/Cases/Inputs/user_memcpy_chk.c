// A static function called memcpy_chk is the user's own, and keeps its bound.
#include <maskpass/mask.h>
#include <stddef.h>
#include <stdint.h>
void *memcpy(void *, const void *, size_t), *memmove(void *, const void *, size_t), *memset(void *, int, size_t);

static void memcpy_chk(void *to, const void *from, size_t size, size_t room) { memcpy(to, from, size < room ? size : room); }
MASKED void kernel(MASK_SECRET uint8_t *out, MASK_SECRET const uint8_t *in, MASK_SECRET const uint8_t *key, unsigned n) { memcpy_chk(out, in, n, 16); }
