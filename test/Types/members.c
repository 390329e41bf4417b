// MASK_PUBLIC_MEMBER marks a struct from outside, and only where its path leads.
// RUN: %S/Inputs/run.sh %build %s %t
// RUN: %mask_host -O2 -x c++ -Wall -Wpedantic -Werror %s -o %t && %t
// RUN: %clang_m4 -DMASK_DISABLE -std=c99 -Wall -Wpedantic -Werror -fsyntax-only %s
// RUN: %mask_m4 -std=c99 -Wall -Wpedantic -Werror -c %s -o %t.o
#include "Inputs/check.h"

struct counter {
  uint32_t count, key;
};
typedef struct {
  struct counter first, second;
  uint32_t words[4];
} pair;
struct item {
  uint32_t length, data[3];
};
struct list {
  struct item items[3];
};

// Defined before the declarations that mark its fields.
void bump(struct counter *c) { c->key ^= c->count++; }

MASK_PUBLIC_MEMBER(pair, first.count);
MASK_PUBLIC_MEMBER(pair, words[2]);
MASK_PUBLIC_MEMBER(struct item, length);
MASK_PUBLIC_MEMBER(struct item, length);

MASKED void step(MASK_SECRET pair *p) {
  bump(&p->first);
  bump(&p->second);
  for (uint32_t i = 0; i < p->first.count && i < p->words[2]; i++)
    p->words[0] ^= 1u << i;
  p->words[2]++;
}
MASKED void step_each(MASK_SECRET pair *p, unsigned n) {
  while (n--)
    bump(&p[n].first);
}
MASKED void append(MASK_SECRET struct list *l, unsigned which, uint32_t word) {
  struct item *item = &l->items[which];
  if (item->length < 3)
    item->data[item->length++] = word;
}

C_LINKAGE void MASK_ENTRY(step)(void *, size_t);
C_LINKAGE void MASK_ENTRY(step_each)(void *, size_t, unsigned);
C_LINKAGE void MASK_ENTRY(append)(void *, size_t, unsigned, uint32_t);

int main(void) {
  static pair p[MASK_SHARES][2];
  p[0][0].first.count = 2, p[0][0].second.count = 4, p[0][0].words[2] = 9, p[0][1].first.count = 6;
  mask_remask(&p[0][0].second, sizeof p[0], sizeof(struct counter));
  MASK_ENTRY(step)(p, sizeof p[0]);
  CHECK(PUBLIC_IS(p, p[0][0].first.count, 3) && PUBLIC_IS(p, p[0][0].words[2], 10));
  CHECK(SECRET_IS(p, p[0][0].second.count, 5) && SECRET_IS(p, p[0][0].words[0], 7));
  MASK_ENTRY(step_each)(p, sizeof p[0], 2);
  CHECK(PUBLIC_IS(p, p[0][1].first.count, 7) && SECRET_IS(p, p[0][1].first.key, 6));

  static struct list l[MASK_SHARES];
  MASK_ENTRY(append)(l, sizeof l[0], 2, 11);
  MASK_ENTRY(append)(l, sizeof l[0], 2, 12);
  CHECK(PUBLIC_IS(l, l[0].items[2].length, 2) && SECRET_IS(l, l[0].items[2].data[1], 12));
  return 0;
}
