// Compiled entries that store, copy, test and follow secret pointers are proved, with their targets as shares.
// RUN: %mask_m4 -O2 -c %s -o %t.o && mask-verify %t.o | FileCheck %s --implicit-check-not='points to'
// RUN: %mask_m4 -Os -DMASK_ORDER=2 -c %s -o %t.o && mask-verify %t.o | FileCheck %s --implicit-check-not='points to'
// RUN: mask-verify --entry absorb --arg m.keys=@m+16 %t.o | FileCheck %s --check-prefix=INSIDE
// INSIDE: absorb_masked_d2: secure
// INSIDE: holds on every path, for m->keys points at byte 16 of m
//
// The control: code for the value model lets the shares of a target follow each other.
// RUN: %mask_m4 -O2 -DMASK_MODEL=MASK_MODEL_VALUE -c %s -o %t.o
// RUN: mask-verify --model transition --entry absorb --sites 100 %t.o > %t.txt || test $? = 1
// RUN: FileCheck %s --check-prefix=CONTROL < %t.txt
// CONTROL: absorb_masked_d1: flawed
// CONTROL: share {{.}} of m->keys[
#include <maskpass/mask.h>

struct keys {
  uint32_t k[2];
};

struct mac {
  uint32_t chain[3];
  const struct keys *keys;
  struct keys own;
};
MASK_SECRET_POINTER(struct mac, keys);

// CHECK-LABEL: bind_masked_d{{.}}: secure
MASKED void bind(MASK_SECRET struct mac *m, MASK_SECRET const struct keys *keys) {
  m->keys = keys;
  m->chain[0] = 0;
}

// CHECK-LABEL: bind_own_masked_d{{.}}: secure
MASKED void bind_own(MASK_SECRET struct mac *m, MASK_SECRET uint32_t key) {
  m->own.k[0] = key;
  m->keys = &m->own;
}

// CHECK-LABEL: unbind_masked_d{{.}}: secure
MASKED void unbind(MASK_SECRET struct mac *m) {
  m->keys = 0;
  m->chain[0] = 0;
}

// CHECK-LABEL: absorb_masked_d{{.}}: secure
// CHECK: gadgets: 0 ISW and 2 PINI1 products
// CHECK: assuming: each secret pointer that --arg does not fix leads to a sharing of its own
MASKED void absorb(MASK_SECRET struct mac *m, MASK_SECRET const uint32_t block[static 2]) {
  for (int i = 0; i < 2; i++)
    m->chain[i] ^= block[i] & m->keys->k[i];
}

// CHECK-LABEL: copy_masked_d{{.}}: secure
MASKED void copy(MASK_SECRET struct mac *to, MASK_SECRET const struct mac *from) { *to = *from; }

// CHECK-LABEL: optional_masked_d{{.}}: secure
// CHECK: conditional branches can go both ways
// CHECK-NOT: one way only
MASKED void optional(MASK_SECRET struct mac *m) {
  if (m->keys)
    m->chain[0] &= m->keys->k[1];
  else
    m->chain[1] &= m->chain[2];
}

struct node {
  uint32_t key;
  const struct node *next;
};
MASK_SECRET_POINTER(struct node, next);

// CHECK-LABEL: walk_masked_d{{.}}: secure
MASKED void walk(MASK_SECRET uint32_t *all, MASK_SECRET const struct node *head) {
  for (const struct node *each = head; each; each = each->next)
    *all &= each->key;
}

struct lane {
  uint32_t state;
  MASK_PUBLIC uint32_t skip;
  const struct keys *keys;
};
MASK_SECRET_POINTER(struct lane, keys);

// CHECK-LABEL: lanes_masked_d{{.}}: secure
// CHECK-NEXT: taken as public: the fields of l at bytes 4..7, 16..19
MASKED void lanes(MASK_SECRET struct lane *l, unsigned n) {
  for (unsigned i = 0; i < n; i++)
    if (!l[i].skip)
      l[i].state &= l[i].keys->k[0];
}
