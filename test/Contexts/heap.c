// Blocks of secrets that outlive a call, or whose size has no bound, have a copy for each share, and
// are zero when they are freed.
// RUN: %S/Inputs/run.sh %build %s %t
// RUN: mask-verify %t.o
#include <maskpass/marks.h>
#include <stddef.h>

struct pool {
  uint32_t words[4];
  unsigned count;
};
struct mac {
  void *state;
  uint32_t *pads;
  size_t pad_words;
};
MASK_PUBLIC_MEMBER(struct pool, count);
MASK_PUBLIC_MEMBER(struct mac, pad_words);
MASK_SECRET_POINTER(struct mac, state);
MASK_SECRET_POINTER(struct mac, pads);

#ifndef CALLER
#include <maskpass/mask.h>

void *malloc(size_t), *calloc(size_t, size_t), free(void *);

static void *new_pool(void) { return calloc(1, sizeof(struct pool)); }
static void absorb(struct pool *p, uint32_t word) { p->words[p->count++ % 4] ^= word; }

MASKED int start(MASK_SECRET struct mac *m, MASK_SECRET uint32_t key, size_t words) {
  m->pad_words = words;
  m->state = new_pool();
  m->pads = calloc(words, sizeof *m->pads);
  if (!m->state || !m->pads)
    return -1;
  for (size_t i = 0; i < words; i++)
    m->pads[i] = key >> i % 32;
  return 0;
}
MASKED void feed(MASK_SECRET struct mac *m, MASK_SECRET uint32_t word) {
  for (size_t i = 0; i < m->pad_words; i++)
    absorb(m->state, word & m->pads[i]);
}
// The source wipes nothing.
MASKED void stop(MASK_SECRET struct mac *m) {
  free(m->state);
  free(m->pads);
  m->state = m->pads = NULL;
}

MASKED MASK_SECRET uint32_t scratch(MASK_SECRET uint32_t x, size_t n) {
  uint32_t *block = malloc(n * sizeof *block), sum = 0;
  if (!block)
    return 7;
  for (size_t i = 0; i < n; i++)
    block[i] = x << i % 32;
  for (size_t i = 1; i < n; i++)
    sum ^= block[i] & block[i - 1];
  free(block);
  return sum;
}

// One call gives two blocks that are in use at once.
MASKED MASK_SECRET uint32_t twice(MASK_SECRET uint32_t x) {
  uint32_t *blocks[2];
  for (int i = 0; i < 2; i++)
    if ((blocks[i] = malloc(4)))
      *blocks[i] = x >> i;
  const uint32_t both = blocks[0] && blocks[1] ? *blocks[0] ^ *blocks[1] : 0;
  free(blocks[0]);
  free(blocks[1]);
  return both;
}

// A block that holds no secret stays plain, and its contents public.
MASKED MASK_SECRET uint32_t indexed(MASK_SECRET const uint32_t x[static 4], size_t n) {
  uint8_t *order = malloc(n);
  for (size_t i = 0; i < n; i++)
    order[i] = 3 - i % 4;
  const uint32_t chosen = x[order[n - 1]];
  free(order);
  return chosen;
}
#else
#include "Inputs/caller.h"
#include "Inputs/heap.h"

int MASK_ENTRY(start)(SECRET, SECRET, size_t);
void MASK_ENTRY(feed)(SECRET, SECRET), MASK_ENTRY(stop)(SECRET), MASK_ENTRY(twice)(SECRET, SECRET);
void MASK_ENTRY(scratch)(SECRET, SECRET, size_t), MASK_ENTRY(indexed)(SECRET, SECRET, size_t);

int main(void) {
  static struct mac m[MASK_SHARES];
  static uint32_t key[MASK_SHARES] = {0xf0}, word[MASK_SHARES] = {0x3c}, result[MASK_SHARES];
  mask_remask(SHARES(key), 4);
  mask_remask(SHARES(word), 4);
  CHECK(MASK_ENTRY(start)(SHARES(m), SHARES(key), 5) == 0 && blocks_live == 2);
  const struct pool *p = m[0].state;
  const size_t stride = (char *)m[1].state - (char *)m[0].state;
  // calloc's zeros have masks, but for the field that only `feed` knows of.
  CHECK(!word_at(p->words, stride) && !is_public(p->words, stride, 4) && is_public(&p->count, stride, sizeof p->count));
  MASK_ENTRY(feed)(SHARES(m), SHARES(word));
  CHECK(stride >= sizeof *p && stride % 8 == 0 && p->count == 5 && is_public(&p->count, stride, sizeof p->count));
  CHECK(word_at(p->words, stride) == (0x30 ^ 0x0c) && !is_public(p->words, stride, 4));
  MASK_ENTRY(stop)(SHARES(m));
  CHECK(!blocks_live && !bytes_left_behind && PUBLIC_IS(m, m[0].state, NULL));

  allocations_to_fail = 1;
  CHECK(MASK_ENTRY(start)(SHARES(m), SHARES(key), 0) == -1 && PUBLIC_IS(m, m[0].state, NULL));
  MASK_ENTRY(stop)(SHARES(m));
  // Neither the product nor the copies may wrap around to a small size.
  const size_t huge[] = {SIZE_MAX / 4 + 2, 0x20000001, SIZE_MAX};
  for (int i = 0; i < 3; i++) {
    CHECK(MASK_ENTRY(start)(SHARES(m), SHARES(key), huge[i]) == -1 && PUBLIC_IS(m, m[0].pads, NULL));
    MASK_ENTRY(stop)(SHARES(m));
  }

  MASK_ENTRY(scratch)(SHARES(result), SHARES(key), 3);
  CHECK(word_at(result, 4) == (0xe0 ^ 0x1c0));
  allocations_to_fail = 1;
  MASK_ENTRY(scratch)(SHARES(result), SHARES(key), 3);
  CHECK(word_at(result, 4) == 7);
  MASK_ENTRY(twice)(SHARES(result), SHARES(key));
  CHECK(word_at(result, 4) == 0x88 && !blocks_live && !bytes_left_behind);

  // This is also the control: the allocator sees what a plain block leaves.
  static uint32_t four[MASK_SHARES][4] = {{10, 11, 12, 13}};
  MASK_ENTRY(indexed)(SHARES(result), SHARES(four), 2);
  CHECK(word_at(result, 4) == 12 && !blocks_live && bytes_left_behind == 2);
  return 0;
}
#endif
