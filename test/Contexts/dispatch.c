// A call through a pointer chooses among the module's functions, whoever stored the pointer.
// RUN: %S/Inputs/run.sh %build %s %t
// RUN: mask-verify %t.o --entry start --entry step --entry mix --entry once
// RUN: %firmware -DCALLER -DFOREIGN %s %t.o -o %t.elf && not mask-sim %t.elf 2>&1 | FileCheck %s
// CHECK: {{udf|undefined instruction|trap}}
#include <maskpass/marks.h>

struct state;
struct algorithm {
  void (*reset)(struct state *);
  void (*step)(void *, uint32_t);
};
struct state {
  const struct algorithm *with;
  uint32_t value;
};
MASK_PUBLIC_MEMBER(struct state, with);

extern const struct algorithm ander, rotator;
typedef uint32_t mixer(uint32_t, uint32_t);
mixer exported_or;

#ifndef CALLER
#include <maskpass/mask.h>

static void fill(struct state *s) { s->value = ~0u; }
static void and_step(void *s, uint32_t x) { ((struct state *)s)->value &= x; }
static void rotate_step(struct state *s, uint32_t x) { s->value = (s->value << 8 | s->value >> 24) ^ x; }
const struct algorithm ander = {fill, and_step}, rotator = {fill, (void (*)(void *, uint32_t))rotate_step};

// It has LLVM's type of `step` but not C's, and could not be masked as one.
static void report(volatile uint32_t *port, uint32_t x) { port[1] = port[x]; }
void (*reporter)(volatile uint32_t *, uint32_t) = report;

uint32_t exported_or(uint32_t a, uint32_t b) { return a | b; }

MASKED void start(MASK_SECRET struct state *s, const struct algorithm *with) {
  s->with = with;
  with->reset(s);
}
MASKED void step(MASK_SECRET struct state *s, MASK_SECRET uint32_t x) { s->with->step(s, x); }
MASKED MASK_SECRET uint32_t mix(mixer *f, MASK_SECRET uint32_t x) { return f(x, x << 1); }

// `reset` gets the local before that holds a secret.
MASKED MASK_SECRET uint32_t once(const struct algorithm *with, MASK_SECRET uint32_t x) {
  struct state s;
  with->reset(&s);
  with->step(&s, x);
  return s.value;
}

// With public arguments, any function may be called.
MASKED MASK_SECRET uint32_t called_back(mixer *f, MASK_SECRET uint32_t x) { return x ^ f(1, 2); }
#else
#include "Inputs/caller.h"

void MASK_ENTRY(start)(SECRET, const struct algorithm *), MASK_ENTRY(step)(SECRET, SECRET);
void MASK_ENTRY(mix)(SECRET, mixer *, SECRET), MASK_ENTRY(called_back)(SECRET, mixer *, SECRET);
void MASK_ENTRY(once)(SECRET, const struct algorithm *, SECRET);

static uint32_t foreign(uint32_t a, uint32_t b) { return a + b; }

int main(void) {
  static struct state s[MASK_SHARES];
  static uint32_t x[MASK_SHARES] = {0x50}, result[MASK_SHARES];
  mask_remask(SHARES(x), 4);
  MASK_ENTRY(start)(SHARES(s), &ander);
  MASK_ENTRY(step)(SHARES(s), SHARES(x));
  CHECK(SECRET_IS(s, s[0].value, 0x50));
  s[0].with = &rotator;
  MASK_ENTRY(step)(SHARES(s), SHARES(x));
  CHECK(SECRET_IS(s, s[0].value, 0x5050));
  MASK_ENTRY(once)(SHARES(result), &rotator, SHARES(x));
  CHECK(word_at(result, 4) == ~0x50u);
  MASK_ENTRY(mix)(SHARES(result), exported_or, SHARES(x));
  CHECK(word_at(result, 4) == 0xf0);
  MASK_ENTRY(called_back)(SHARES(result), foreign, SHARES(x));
  CHECK(word_at(result, 4) == 0x53);
#ifdef FOREIGN
  MASK_ENTRY(mix)(SHARES(result), foreign, SHARES(x));
#endif
  return 0;
}
#endif
