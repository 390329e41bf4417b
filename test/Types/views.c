// A struct behind `void *`, in a union, in opaque storage or at the end of another keeps its marks.
// RUN: %S/Inputs/run.sh %build %s %t
#include "Inputs/check.h"

struct counter {
  MASK_PUBLIC uint32_t count;
  uint32_t key[3];
};
struct storage {
  uint32_t words[4];
};
struct either {
  union {
    struct counter counter;
    uint32_t key[4];
  } as;
};
struct table {
  uint32_t tweak;
  struct counter rows[];
};
struct base {
  uint32_t words[2];
};
struct derived {
  struct base base;
  MASK_PUBLIC uint32_t count;
};
MASK_SECRET struct either global;

static void advance(struct counter *c) { c->key[c->count++ % 3] ^= 6; }

MASKED void in_void(MASK_SECRET void *v) { advance(v); }
MASKED void in_bytes(MASK_SECRET uint8_t *bytes, unsigned i) { advance((struct counter *)bytes + i); }
MASKED void in_storage(MASK_SECRET struct storage *s) { advance((struct counter *)s->words); }
MASKED void in_union(MASK_SECRET struct either *e) { advance(&e->as.counter); }
MASKED void in_tail(MASK_SECRET struct table *t, unsigned i) { advance(&t->rows[i]); }
MASKED void in_global(void) { global.as.counter.key[global.as.counter.count++ % 3] ^= 6; }
MASKED void in_copy(MASK_SECRET void *v) {
  struct counter copy, *c = v;
  __builtin_memcpy(&copy, v, sizeof *c);
  advance(&copy);
  *c = copy;
}
// The other member of the union has no public word.
MASKED void as_key(MASK_SECRET struct either *e) { e->as.key[0] ^= 6; }
// Nor do bytes that are copied to or from such a struct.
MASKED void as_bytes(MASK_SECRET uint8_t *bytes) {
  struct derived d;
  __builtin_memcpy(&d, bytes, sizeof d);
  __builtin_memcpy(bytes, &d.count, 4);
}
// Back from the first member, a wipe reaches the public field, and leaves it public.
static void wipe(struct base *b, size_t size) { __builtin_memset(b, 0, size); }
MASKED void whole(MASK_SECRET struct derived *d) { wipe(&d->base, sizeof *d); }

void MASK_ENTRY(in_void)(void *, size_t), MASK_ENTRY(in_bytes)(void *, size_t, unsigned);
void MASK_ENTRY(in_storage)(void *, size_t), MASK_ENTRY(in_union)(void *, size_t), MASK_ENTRY(in_global)(void);
void MASK_ENTRY(in_tail)(void *, size_t, unsigned), MASK_ENTRY(as_key)(void *, size_t);
void MASK_ENTRY(as_bytes)(void *, size_t), MASK_ENTRY(in_copy)(void *, size_t), MASK_ENTRY(whole)(void *, size_t);
extern uint32_t MASK_ENTRY(global)[MASK_SHARES][4];

static uint32_t w[MASK_SHARES][12];

static int has_advanced(unsigned at) {
  const int right = PUBLIC_IS(w, w[0][at], 1) && SECRET_IS(w, w[0][at + 1], 6);
  __builtin_memset(w, 0, sizeof w);
  return right;
}

int main(void) {
  CHECK((MASK_ENTRY(in_void)(w, sizeof w[0]), has_advanced(0)));
  CHECK((MASK_ENTRY(in_bytes)(w, sizeof w[0], 2), has_advanced(8)));
  CHECK((MASK_ENTRY(in_storage)(w, sizeof w[0]), has_advanced(0)));
  CHECK((MASK_ENTRY(in_copy)(w, sizeof w[0]), has_advanced(0)));
  CHECK((MASK_ENTRY(in_union)(w, sizeof w[0]), has_advanced(0)));
  CHECK((MASK_ENTRY(in_tail)(w, sizeof w[0], 1), has_advanced(5)));
  MASK_ENTRY(in_global)();
  CHECK(PUBLIC_IS(MASK_ENTRY(global), MASK_ENTRY(global)[0][0], 1));

  w[0][0] = 1, w[0][2] = 77;
  mask_remask(w, sizeof w[0], sizeof w[0]);
  MASK_ENTRY(as_key)(w, sizeof w[0]);
  CHECK(SECRET_IS(w, w[0][0], 7));
  MASK_ENTRY(as_bytes)(w, sizeof w[0]);
  CHECK(SECRET_IS(w, w[0][0], 77));
  MASK_ENTRY(whole)(w, sizeof w[0]);
  CHECK(PUBLIC_IS(w, w[0][2], 0) && SECRET_IS(w, w[0][1], 0));
  return 0;
}
