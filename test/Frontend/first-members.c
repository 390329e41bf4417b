// The address of a first member is that of its struct too, with or without a cast back.
// RUN: %compare %s %t
#include "Inputs/kernel.h"

struct base {
  uint8_t id[4], iv[4];
};
struct derived {
  struct base base;
  uint8_t key[12];
};

static void load(void *object, const uint8_t *from, unsigned n) { memcpy(object, from, n); }
static struct derived *around(uint8_t (*key)[12]) {
  return (struct derived *)((char *)key - offsetof(struct derived, key));
}

KERNEL {
  struct derived d = {0}, e = {0}, f = {0};
  load(&d.base, key, n % 21);
  load(&e.base.id, in, n % 21);
  load(around(&f.key), in + 8, n % 21);
  memcpy(out, &d, 20);
  memcpy(out + 20, &e, 20);
  memcpy(out + 40, &f, 20);
}
