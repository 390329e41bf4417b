/* A hash's update loop, whose position in the buffer is a public field. */
#include <maskpass/mask.h>

struct context {
  uint8_t buffer[16];
  MASK_PUBLIC uint32_t used;
};

MASKED void update(MASK_SECRET struct context *c, MASK_SECRET const uint8_t *in, size_t left) {
  c->used &= 15;
  while (left) {
    size_t part = 16 - c->used;
    if (part > left)
      part = left;
    __builtin_memcpy(c->buffer + c->used, in, part);
    c->used += part;
    in += part;
    left -= part;
    if (c->used == 16)
      c->used = 0;
  }
}
