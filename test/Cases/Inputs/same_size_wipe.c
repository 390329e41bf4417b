// A 16-byte wipe does not make `out` the unrelated struct of 16 bytes.
#include <maskpass/mask.h>
#include <stddef.h>
#include <stdint.h>
void *memcpy(void *, const void *, size_t), *memmove(void *, const void *, size_t), *memset(void *, int, size_t);

typedef unsigned char byte;
struct counter {
  MASK_PUBLIC uint32_t count;
  uint8_t nonce[12];
};
MASKED void next(MASK_SECRET struct counter *c) { c->nonce[c->count++ % 12] ^= 1; }
MASKED void kernel(MASK_SECRET byte *out, MASK_SECRET const byte *in, MASK_SECRET const byte *key, unsigned n) {
  for (int i = 0; i < 16; i++)
    out[16 + i] = out[i] ^ in[i] ^ key[i];
  memset(out, 0, 16);
}
