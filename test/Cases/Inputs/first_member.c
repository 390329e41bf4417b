// A pointer to the first member, converted back to its struct (C11 6.7.2.1p15), reaches all of that.
#include <maskpass/mask.h>
#include <stddef.h>
#include <stdint.h>
void *memcpy(void *, const void *, size_t), *memmove(void *, const void *, size_t), *memset(void *, int, size_t);

struct base {
  uint8_t id[4], iv[4];
};
struct derived {
  struct base b;
  uint8_t key[24];
};
static void load(struct base *b, const uint8_t *from, unsigned n) { memcpy((struct derived *)b, from, n); }
MASKED void kernel(MASK_SECRET uint8_t *out, MASK_SECRET const uint8_t *in, MASK_SECRET const uint8_t *key, unsigned n) {
  struct derived d = {0};
  load(&d.b, key, n < 32 ? n : 32);
  memcpy(out, &d, sizeof d);
}
