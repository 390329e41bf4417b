// A function with a body is the user's own, whatever it is called.
// RUN: env FLAGS="-w -fno-builtin" %compare %s %t
#include <maskpass/mask.h>

static void memcpy(uint8_t *to, const uint8_t *from, size_t size) {
  while (size--)
    to[size] = (uint8_t)~from[size];
}
static void __memset_chk(void *to, int byte, size_t size, size_t room) { __builtin_memset(to, byte, size < room ? size : room); }
static int explicit_bzero(uint8_t *to, size_t size) { return to[size] = 1; }
static void bzero(uint8_t *to, size_t size) { to[size] ^= 2; }

MASKED void kernel(MASK_SECRET uint8_t *out, MASK_SECRET const uint8_t *in, MASK_SECRET const uint8_t *key, unsigned n) {
  memcpy(out, key, 8);
  __memset_chk(out + 8, in[60], n, 8);
  out[16] = (uint8_t)explicit_bzero(out + 20, 3);
  bzero(out + 24, 3);
}
