// Reading through a pointer in a secret is a warning, until the field is declared either way.
// DEFINE: %{build} = %mask_m4 -O2 -gline-tables-only -fno-caret-diagnostics -c %s -o %t.o
// RUN: %{build} 2>&1 | FileCheck %s --implicit-check-not warning:
// RUN: %mask_host -gline-tables-only -fno-caret-diagnostics -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not warning:
// RUN: %{build} -Werror -DPUBLIC
//
// Declared secret, the key is masked and proved. Declared public, the verifier says so.
// RUN: %{build} -Werror -DPUBLIC -DSECRET && mask-verify %t.o | FileCheck %s --check-prefix SECRET
// RUN: %{build} -Werror -DPUBLIC && mask-verify %t.o | FileCheck %s --check-prefix PUBLIC
// SECRET-NOT: subkey
// PUBLIC: k->subkey
#include <maskpass/mask.h>

struct keyed {
  uint32_t chain;
  const uint32_t *subkey;
};
typedef struct {
  uint32_t word;
  struct {
    const uint8_t *first, *second[2];
  } tables;
  MASK_PUBLIC const uint8_t *constants;
  uint32_t *log;
} nested;

#ifdef SECRET
MASK_SECRET_POINTER(struct keyed, subkey);
#elif defined(PUBLIC)
MASK_PUBLIC_MEMBER(struct keyed, subkey);
#endif
#ifdef PUBLIC
MASK_PUBLIC_MEMBER(nested, tables);
#endif

MASKED void tag(MASK_SECRET struct keyed *k, uint32_t x) {
  for (int i = 0; i < 4; i++)
    // CHECK: undeclared-pointers.c:[[@LINE+1]]:{{.*}} warning: what 'k->subkey' points to is read unmasked{{.*}} add 'MASK_SECRET_POINTER(struct keyed, subkey);' if that is secret, or 'MASK_PUBLIC_MEMBER(struct keyed, subkey);' if it is public
    x = (x << 7 | x >> 25) ^ (x & k->subkey[i]);
  k->chain ^= x;
}

MASKED void through_copy(MASK_SECRET nested *n) {
  const nested copy = *n;
  // CHECK: undeclared-pointers.c:[[@LINE+1]]:{{.*}} warning: what 'n->tables.second[1]' points to{{.*}}MASK_SECRET_POINTER(nested, tables.second);
  n->word ^= copy.tables.second[1][0];
}

// Neither reads through an undeclared field.
MASKED void declared(MASK_SECRET nested *n) { n->word ^= n->constants[0]; }
MASKED void only_writes(MASK_SECRET nested *n) { *n->log = !n->tables.first, n->word ^= 1; }

#ifndef PUBLIC
void elsewhere(const uint32_t *);
// CHECK: undeclared-pointers.c:[[@LINE+1]]:{{.*}} warning: what 'v.subkey' points to is read unmasked
MASKED void handed_on(MASK_SECRET struct keyed v) { elsewhere(v.subkey); }

MASK_SECRET struct keyed global;
// CHECK: undeclared-pointers.c:[[@LINE+1]]:{{.*}} warning: what 'global.subkey' points to is read unmasked
MASKED void of_global(void) { global.chain ^= *global.subkey; }

// CHECK: undeclared-pointers.c:[[@LINE+1]]:{{.*}} warning: what a pointer in 'v' points to is read unmasked
MASKED void untyped(MASK_SECRET void *v) { ((uint32_t *)v)[2] ^= **(const uint32_t **)v; }

struct list {
  uint32_t word;
  const uint32_t *iv, *key, *more[];
};
MASK_PUBLIC_MEMBER(struct list, iv);
// CHECK: undeclared-pointers.c:[[@LINE+1]]:{{.*}} warning: what 'l->more[]' points to is read unmasked
MASKED void flexible(MASK_SECRET struct list *l, unsigned n) { l->word ^= *l->more[n]; }

// CHECK: undeclared-pointers.c:[[@LINE+1]]:{{.*}} warning: what 'l->key' points to is read unmasked
MASKED void chosen(MASK_SECRET struct list *l, int n) { l->word ^= **(n ? &l->iv : &l->key); }

// CHECK: undeclared-pointers.c:[[@LINE+1]]:{{.*}} warning: what 'k->subkey' points to is read unmasked
MASKED void parked(MASK_SECRET struct keyed *k, const uint32_t **out) { *out = k->subkey, k->chain ^= **out; }

void run(const uint32_t **job);
MASKED void in_a_job(MASK_SECRET struct keyed *k) {
  const uint32_t *job[2] = {k->subkey};
  // CHECK: undeclared-pointers.c:[[@LINE+1]]:{{.*}} warning: what 'k->subkey' points to is read unmasked
  run(job);
}
#endif
