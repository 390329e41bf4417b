/* Pads a buffer at a run-time position, mixes it, and reveals some bytes. */
#include <maskpass/mask.h>

struct context {
  MASK_PUBLIC uint8_t mode;
  uint8_t buffer[16];
  MASK_PUBLIC uint8_t used;
  uint32_t state[2];
  MASK_PUBLIC uint32_t length;
};

MASKED void finish(MASK_SECRET struct context *c, uint8_t *out) {
  unsigned at = c->used & 15;
  c->buffer[at++] = 0x80;
  __builtin_memset(c->buffer + at, 0, 16 - at);
  for (int i = 0; i < 16; i++)
    c->state[i & 1] = (c->state[i & 1] << 3) ^ (c->buffer[i] & c->state[~i & 1]);
  for (unsigned i = 0; i < c->length && i < 8; i++)
    out[i] = mask_declassify((uint8_t)(c->state[i / 4] >> 8 * (i % 4)));
  __builtin_memset(c, 0, sizeof *c);
}
