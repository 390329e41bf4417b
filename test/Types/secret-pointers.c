// Share i of a MASK_SECRET_POINTER points at share i of its target, and copies keep that.
// RUN: %S/Inputs/run.sh %build %s %t
// RUN: %mask_m4 -Os -DMASK_ORDER=7 -c %s -o %t.o && %firmware -DMASK_ORDER=7 %t.o -o %t.elf && mask-sim %t.elf
// RUN: %mask_m4 -O2 -Rpass=mask -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK: masked 'mix' at order 1 (secrets: m, *keys, *words;
// CHECK: 'mix' has no drop-in
#include "Inputs/check.h"

struct keys {
  MASK_PUBLIC uint32_t rounds;
  uint32_t word[3];
};
struct mac {
  uint32_t chain;
  struct keys *keys;
  uint32_t *words, own[2];
};
struct node {
  uint32_t value;
  const struct node *next;
};
MASK_SECRET_POINTER(struct mac, keys);
MASK_SECRET_POINTER(struct mac, words);
MASK_SECRET_POINTER(struct node, next);

MASKED void bind(MASK_SECRET struct mac *m, MASK_SECRET struct keys *keys) {
  __builtin_memset(m, 0, sizeof *m);
  m->keys = keys;
  m->words = m->own + 1;
}
MASKED void mix(MASK_SECRET struct mac *m) {
  // The target may be the context itself.
  m->own[1] = 0xf0;
  *m->words ^= 0x0c;
  m->chain = m->own[1];
  for (uint32_t i = 0; m->keys && i < m->keys->rounds; i++)
    m->chain ^= m->keys->word[i] & m->words[0];
}
MASKED void clone(MASK_SECRET struct mac *to, MASK_SECRET const struct mac *from) {
  const struct mac copy = *from;
  *to = copy;
}
MASKED MASK_SECRET uint32_t fold(MASK_SECRET const struct node *n) {
  uint32_t sum = 0;
  for (; n; n = n->next)
    sum ^= n->value;
  return sum;
}

void MASK_ENTRY(bind)(void *, size_t, void *, size_t), MASK_ENTRY(mix)(void *, size_t);
void MASK_ENTRY(clone)(void *, size_t, const void *, size_t), MASK_ENTRY(fold)(void *, size_t, const void *, size_t);

int main(void) {
  static struct keys keys[MASK_SHARES][3] = {{{2, {0x30, 0x06, 0xff}}}};
  static struct mac m[MASK_SHARES], copy[MASK_SHARES];
  mask_remask(keys[0][0].word, sizeof keys[0], 12);
  MASK_ENTRY(bind)(m, sizeof m[0], keys, sizeof keys[0]);
  MASK_ENTRY(clone)(copy, sizeof copy[0], m, sizeof m[0]);
  for (int i = 0; i < MASK_SHARES; i++)
    CHECK(copy[i].keys == keys[i] && copy[i].words == &m[i].own[1]);
  MASK_ENTRY(mix)(m, sizeof m[0]);
  CHECK(SECRET_IS(m, m[0].own[1], 0xfc) && SECRET_IS(m, m[0].chain, 0xfc ^ 0x34));

  MASK_ENTRY(bind)(m, sizeof m[0], NULL, sizeof keys[0]);
  MASK_ENTRY(mix)(m, sizeof m[0]);
  CHECK(PUBLIC_IS(m, m[0].keys, NULL) && SECRET_IS(m, m[0].chain, 0xfc));

  static struct node first[MASK_SHARES] = {{0x50, NULL}}, second[MASK_SHARES][2] = {{{0x03, NULL}}};
  static uint32_t sum[MASK_SHARES];
  for (int i = 0; i < MASK_SHARES; i++)
    first[i].next = second[i];
  mask_remask(&second[0][0].value, sizeof second[0], 4);
  MASK_ENTRY(fold)(sum, 4, first, sizeof first[0]);
  CHECK(word_at(sum, 4) == 0x53);
  return 0;
}
