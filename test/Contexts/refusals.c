// What cannot be done with blocks, pointers to functions and contexts is an error that says why.
// RUN: not %mask_m4 -O2 -gline-tables-only -ferror-limit=0 -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not error:
// RUN: not %mask_m4 -O2 -DLAYOUTS -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix LAYOUTS
#include <maskpass/mask.h>

void *malloc(size_t), *realloc(void *, size_t), free(void *), show(void *);

struct counted {
  MASK_PUBLIC uint32_t count;
  uint32_t word;
};
struct holder {
  void *state;
};
MASK_SECRET_POINTER(struct holder, state);

#ifdef LAYOUTS
// LAYOUTS: MASK_CONTEXT 'either' has a union whose members disagree
union either {
  struct counted counted;
  uint8_t bytes[8];
};
MASK_CONTEXT(either, union either);
// LAYOUTS: MASK_CONTEXT 'open' ends in a flexible array
struct open {
  uint32_t first, rest[];
};
MASK_CONTEXT(open, struct open);
#endif

// CHECK: refusals.c:[[#@LINE+1]]:{{.*}} error: the size of a block depends on a secret
MASKED void secret_size(MASK_SECRET uint8_t n) { free(malloc(n)); }

// CHECK: refusals.c:[[#@LINE+1]]:{{.*}} error: a pointer to secret memory reaches unmasked code
MASKED void grown(MASK_SECRET struct holder *h) { h->state = realloc(h->state, 8); }

// CHECK: refusals.c:[[#@LINE+3]]:{{.*}} error: a pointer to a block for secrets reaches unmasked code
MASKED void shown(MASK_SECRET uint8_t x) {
  uint8_t *block = malloc(1);
  show(block);
  *block = x;
}

// CHECK: error: a pointer to secret memory is returned
MASKED void *returned(MASK_SECRET uint8_t x) {
  uint8_t *block = malloc(1);
  *block = x;
  return block;
}

// CHECK: refusals.c:[[#@LINE+1]]:{{.*}} error: this frees secret memory that is no block
MASKED void parameter(MASK_SECRET uint8_t *x) { free(x); }

// CHECK: refusals.c:[[#@LINE+3]]:{{.*}} error: a call of 'free' depends on a branch on a secret
MASKED void freed_by_secret(MASK_SECRET struct holder *h, MASK_SECRET uint8_t x) {
  if (x)
    free(h->state);
}

// CHECK: refusals.c:[[#@LINE+1]]:{{.*}} error: {{.*}}no function of its type is defined here
MASKED void no_candidate(MASK_SECRET uint8_t x, void (*f)(uint8_t, long, long)) { f(x, 1, 2); }

static void bump(void *state) { ((struct counted *)state)->count++; }
MASKED void typed(MASK_SECRET struct holder *h) { bump(h->state); }
// CHECK: refusals.c:[[#@LINE+2]]:{{.*}} error: cannot tell whether '*state' holds a 'struct counted'
MASKED void cloned(MASK_SECRET struct holder *to, MASK_SECRET const struct holder *from, size_t size) {
  __builtin_memcpy(to->state, from->state, size);
}
