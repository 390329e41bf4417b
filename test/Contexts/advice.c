// An unmarked field that steers the code is named, with the line that declares it.
// RUN: not %mask_m4 -O2 -gline-tables-only -ferror-limit=0 -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not error: --implicit-check-not "add 'MASK_PUBLIC"
// The lines that the errors give are enough.
// RUN: %mask_m4 -O2 -DDECLARED -c %s -o %t.o
#include <maskpass/mask.h>

typedef struct {
  uint8_t block[16];
  uint8_t fill, rounds;
  uint32_t total[2];
  struct {
    size_t length;
  } last, lanes[3];
} hash;
struct mac {
  uint32_t key;
  hash inner[2];
  void *more;
  unsigned offset;
};
MASK_SECRET_POINTER(struct mac, more);
#ifdef DECLARED
MASK_PUBLIC_MEMBER(hash, fill);
MASK_PUBLIC_MEMBER(hash, rounds);
MASK_PUBLIC_MEMBER(hash, total);
MASK_PUBLIC_MEMBER(hash, last.length);
MASK_PUBLIC_MEMBER(__typeof__(((hash *)0)->lanes[0]), length);
MASK_PUBLIC_MEMBER(struct mac, offset);
#endif

// CHECK: advice.c:[[#@LINE+1]]:{{.*}} error: {{.*}}the field 'fill', which has no mark; if that holds no secret, add 'MASK_PUBLIC_MEMBER(hash, fill);'
MASKED void indexes(MASK_SECRET hash *h, MASK_SECRET uint8_t x) { h->block[h->fill++] ^= x; }

// CHECK: error: a loop's bound {{.*}} add 'MASK_PUBLIC_MEMBER(hash, rounds);'
MASKED void bounds(MASK_SECRET struct mac *m, unsigned which) {
  for (unsigned long i = 0; i != m->inner[which & 1].rounds; i++)
    m->key ^= m->key >> 1;
}

// CHECK: error: the length of a copy {{.*}} add 'MASK_PUBLIC_MEMBER(hash, total);'
MASKED void behind_void(MASK_SECRET struct mac *m) {
  hash *h = m->more;
  __builtin_memset(h->block, 1, h->total[0] & 15);
}

// CHECK: error: {{.*}} the fields {{.*}} add 'MASK_PUBLIC_MEMBER({{.*}} and 'MASK_PUBLIC_MEMBER(
// CHECK: error: {{.*}} add 'MASK_PUBLIC_MEMBER(hash, last.length);'
// CHECK: error: {{.*}} add 'MASK_PUBLIC_MEMBER(__typeof__(((hash *)0)->lanes[0]), length);'
MASKED void two(MASK_SECRET hash *h) { __builtin_memset(h->block, 1, (h->fill + h->rounds) & 15); }
MASKED void unnamed(MASK_SECRET hash *h) { __builtin_memset(h->block, 1, h->last.length); }
MASKED void unnamed_array(MASK_SECRET hash *h, unsigned i) { __builtin_memset(h->block, 1, h->lanes[i % 3].length); }

void refill(void);
static void through(const unsigned *offset) {
  if (*offset == 16)
    refill();
}
// CHECK: error: a call of unmasked code depends on a branch {{.*}} add 'MASK_PUBLIC_MEMBER(struct mac, offset);'
MASKED void branches(MASK_SECRET struct mac *m) { through(&m->offset); }

// CHECK: error: the result of 'returns' is secret but not marked; put MASK_SECRET
// CHECK: note: {{.*}} add 'MASK_PUBLIC_MEMBER(hash, fill);'
MASKED unsigned returns(MASK_SECRET const hash *h) { return h->fill; }

#ifndef DECLARED
// No mark on a field would mend these.
// CHECK: error: the length of a copy or fill depends on a secret; use a public length
// CHECK: error: the length of a copy or fill depends on a secret; use a public length
MASKED void data(MASK_SECRET hash *h) { __builtin_memset(h->block, 1, h->block[3] & 15); }
MASKED void mixed(MASK_SECRET hash *h, MASK_SECRET uint8_t x) { __builtin_memset(h->block, 1, (h->fill ^ x) & 15); }
#endif
