// Clang hides a public field that the file never names. A write that would mask it is refused.
// DEFINE: %{build} = %mask_m4 -Wall -Wextra -Wpedantic -Wshadow -gline-tables-only -c %s -o %t.o
// RUN: not %{build} -DCOPY 2>&1 | FileCheck %s
// RUN: not %{build} -DBYTES 2>&1 | FileCheck %s
// RUN: not %{build} -DSECOND 2>&1 | FileCheck %s
// RUN: not %{build} -DNESTED 2>&1 | FileCheck %s
// RUN: not %{build} -DGLOBAL 2>&1 | FileCheck %s
// RUN: not %{build} -DRESULT 2>&1 | FileCheck %s
// CHECK: error: this write to '{{.*}}' may hit a MASK_PUBLIC field that this file never names
// CHECK: note: {{.*}}unseen-fields.c:[[@LINE+13]]: the field is marked public here
//
// RUN: %{build} -DUNSURE 2>&1 | FileCheck %s --check-prefix UNSURE
// UNSURE: warning: if 'o' holds the struct of {{.*}}unseen-fields.c:[[@LINE+10]], this write may hit
//
// Other writes are let be, and the marks leave nothing for the linker.
// RUN: %{build} -Werror
// RUN: llvm-readelf --sections %t.o | not grep deplibs
// RUN: %{build} -Werror -DCOPY -DNAMED
#include <maskpass/mask.h>

typedef struct context {
  uint32_t key[2];
  MASK_PUBLIC uint32_t position, rate;
} context_t;
struct outer {
  uint32_t tweak;
  context_t inner;
};
struct other {
  uint32_t used, spare;
};

#ifdef NAMED
void name(context_t *c) { (void)c->position, (void)c->rate; }
#endif

#if defined(COPY)
MASKED void clone(MASK_SECRET context_t *to, MASK_SECRET const context_t *from) { *to = *from; }
#elif defined(BYTES)
MASKED void wipe(MASK_SECRET struct context *c, size_t size) {
  for (volatile char *byte = (char *)c; size--;)
    *byte++ = 0;
}
#elif defined(SECOND)
MASKED void restart(MASK_SECRET context_t *c) {
  if (c->position)
    __builtin_memset(c, 0, sizeof *c);
}
#elif defined(NESTED)
MASKED void clear(MASK_SECRET struct outer *o) { __builtin_memset(&o->inner, 0, sizeof o->inner); }
#elif defined(GLOBAL)
MASK_SECRET context_t all[2];
MASKED void clear(void) { __builtin_memset(all, 0, sizeof all); }
#elif defined(RESULT)
MASKED MASK_SECRET context_t same(MASK_SECRET context_t c) { return c; }
#elif defined(UNSURE)
MASKED void clear(MASK_SECRET struct outer *o) { __builtin_memset(o, 0, sizeof *o); }
#else
MASKED void by_name(MASK_SECRET context_t c[static 1], MASK_SECRET uint8_t out[8], size_t n) {
  while (n--)
    c->key[n & 1] &= c->key[~n & 1];
  __builtin_memcpy(out, c->key, 8);
}
MASKED void another(MASK_SECRET struct other *o) {
  if (mask_declassify(mask_refresh(o->used)))
    __builtin_memset(o, 0, sizeof *o);
}
#endif
