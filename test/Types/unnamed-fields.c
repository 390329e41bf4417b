// A public field stays public in a copy or wipe, though the file never names it before main.
// RUN: %S/Inputs/run.sh %build %s %t
// RUN: %mask_host -O2 -x c++ -DCXX %s -o %t && %t
#include "Inputs/check.h"

#define HANDLE(type) type *
typedef struct context {
  uint32_t key[2];
  MASK_PUBLIC uint32_t position, rate;
  const uint8_t *table;
} context_t;
typedef context_t *handle;
struct outer {
  uint32_t tweak;
  context_t inner[2];
};
struct large {
  uint32_t words[20000];
  MASK_PUBLIC uint32_t count;
};
// As long as a context, with nothing public.
struct other {
  uint32_t words[sizeof(context_t) / 4];
};

MASKED void clone(MASK_SECRET handle to, MASK_SECRET const HANDLE(context_t) from) { *to = *from; }
MASKED void clone_all(MASK_SECRET handle to, MASK_SECRET const context_t *from, unsigned n) {
  while (n--)
    to[n] = from[n];
}
MASKED void wipe_bytes(
#ifdef NEVER
    MASK_SECRET struct other *c
#else
    MASK_SECRET handle c
#endif
) {
  for (size_t i = 0; i < sizeof *c; i++)
    ((volatile char *)c)[i] = 0;
}
MASKED void wipe_inner(MASK_SECRET struct outer *o) { __builtin_memset(o->inner, 0, sizeof o->inner); }
MASKED void wipe_other(MASK_SECRET struct other *o) { __builtin_memset(o, 0, sizeof *o); }
MASKED void wipe_opaque(MASK_SECRET void *v) {
  context_t *c = (context_t *)v;
  __builtin_memset(c, 0, sizeof *c);
}
MASKED void far_end(MASK_SECRET struct large *l) { l->words[19999] ^= l->count++; }
MASKED MASK_SECRET context_t same(MASK_SECRET context_t c) { return c; }
MASK_SECRET context_t all[2];
MASKED void keep(MASK_SECRET const context_t *c) { all[1] = *c; }

C_LINKAGE void MASK_ENTRY(clone)(void *, size_t, const void *, size_t);
C_LINKAGE void MASK_ENTRY(clone_all)(void *, size_t, const void *, size_t, unsigned);
C_LINKAGE void MASK_ENTRY(same)(void *, size_t, const void *, size_t);
C_LINKAGE void MASK_ENTRY(keep)(const void *, size_t);
C_LINKAGE void MASK_ENTRY(wipe_bytes)(void *, size_t);
C_LINKAGE void MASK_ENTRY(wipe_inner)(void *, size_t);
C_LINKAGE void MASK_ENTRY(wipe_other)(void *, size_t);
C_LINKAGE void MASK_ENTRY(wipe_opaque)(void *, size_t);
C_LINKAGE void MASK_ENTRY(far_end)(void *, size_t);
#ifndef CXX
extern context_t MASK_ENTRY(all)[MASK_SHARES][2];
#endif

static const uint8_t table[1] = {1};
static struct outer a[MASK_SHARES], b[MASK_SHARES];

static void reset(void) {
  __builtin_memset(a, 0, sizeof a);
  __builtin_memset(b, 0xa5, sizeof b);
  for (unsigned i = 0; i < 2; i++) {
    const context_t c = {{7 + i, 0}, 3 + i, 5, table};
    a[0].inner[i] = c;
    mask_remask(a[0].inner[i].key, sizeof a[0], 8);
  }
}

static int is_copy(unsigned i) {
  return PUBLIC_IS(b, b[0].inner[i].position, 3 + i) && PUBLIC_IS(b, b[0].inner[i].rate, 5) &&
         PUBLIC_IS(b, b[0].inner[i].table, table) && SECRET_IS(b, b[0].inner[i].key[0], 7 + i);
}

static int is_wiped(unsigned i) {
  return PUBLIC_IS(b, b[0].inner[i].position, 0) && PUBLIC_IS(b, b[0].inner[i].table, NULL) &&
         SECRET_IS(b, b[0].inner[i].key[1], 0);
}

int main(void) {
  const size_t stride = sizeof a[0];
  reset(), MASK_ENTRY(clone)(b[0].inner, stride, a[0].inner, stride);
  CHECK(is_copy(0));
  reset(), MASK_ENTRY(clone_all)(b[0].inner, stride, a[0].inner, stride, 2);
  CHECK(is_copy(0) && is_copy(1));
  reset(), MASK_ENTRY(same)(b[0].inner, stride, a[0].inner, stride);
  CHECK(is_copy(0));
  reset(), MASK_ENTRY(wipe_bytes)(b[0].inner, stride);
  CHECK(is_wiped(0));
  reset(), MASK_ENTRY(wipe_opaque)(b[0].inner, stride);
  CHECK(is_wiped(0));
  reset(), MASK_ENTRY(wipe_inner)(b, stride);
  CHECK(is_wiped(0) && is_wiped(1));
  reset(), MASK_ENTRY(wipe_other)(b[0].inner, stride);
  CHECK(SECRET_IS(b, b[0].inner[0].position, 0));
#ifndef CXX
  reset(), MASK_ENTRY(keep)(a[0].inner, stride);
  CHECK(PUBLIC_IS(MASK_ENTRY(all), MASK_ENTRY(all)[0][1].position, 3));
#endif
#if __STDC_HOSTED__
  static struct large l[MASK_SHARES];
  l[0].count = 9;
  MASK_ENTRY(far_end)(l, sizeof l[0]);
  CHECK(PUBLIC_IS(l, l[0].count, 10) && SECRET_IS(l, l[0].words[19999], 9));
#endif
  return 0;
}
