// Where a byte could be public or secret, the compiler says so and does not choose.
// RUN: not %mask_m4 -gline-tables-only -ferror-limit=0 -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: not %mask_host -O2 -gline-tables-only -ferror-limit=0 -c %s -o %t.o 2>&1 | FileCheck %s
#include <maskpass/mask.h>

struct counter {
  MASK_PUBLIC uint32_t count;
  uint32_t nonce[3];
};
struct key {
  uint32_t first, rest[3];
};
struct either {
  union {
    struct counter counter;
    struct key key;
  } as;
};
struct slot {
  union {
    const uint32_t *far;
    uint32_t near;
  } as;
};
struct keyed {
  uint32_t chain, *key;
};
MASK_SECRET_POINTER(struct keyed, key);

// CHECK: ambiguous.c:[[@LINE+1]]:{{.*}} error: cannot tell whether 'v' holds a 'struct counter'
MASKED void wipe_void(MASK_SECRET void *v) { __builtin_memset(v, 0, sizeof(struct counter)); }

struct never_converted {
  MASK_PUBLIC uint32_t count;
  uint32_t nonce[5];
};
static void wipe(void *from, size_t size) {
  for (volatile char *byte = from; size--;)
    *byte++ = 0;
}
// CHECK: ambiguous.c:[[@LINE+1]]:{{.*}} error: cannot tell whether 'v' holds a 'struct never_converted'
MASKED void wipe_sized(MASK_SECRET void *v) { wipe(v, sizeof(struct never_converted)); }

// A length alone says nothing.
// CHECK-NOT: error:{{.*}}'bytes'
MASKED void wipe_bytes(MASK_SECRET void *bytes) { __builtin_memset(bytes, 0, 16); }

MASKED void load_void(MASK_SECRET const void *v, MASK_SECRET uint32_t *out) {
  struct counter c;
  // CHECK: ambiguous.c:[[@LINE+1]]:{{.*}} error: cannot tell whether 'v' holds a 'struct counter'
  __builtin_memcpy(&c, v, sizeof c);
  *out = c.count;
}

// CHECK: ambiguous.c:[[@LINE+1]]:{{.*}} error: cannot tell whether this write to 'c' hits a public field{{.*}}[static N]
MASKED void wipe_two(MASK_SECRET struct counter *c) { __builtin_memset(c, 0, 2 * sizeof *c); }

// CHECK: ambiguous.c:[[@LINE+1]]:{{.*}} error: cannot tell whether this write to 'e' hits a public field
MASKED void wipe_union(MASK_SECRET struct either *e) { __builtin_memset(e, 0, sizeof *e); }

// CHECK: ambiguous.c:[[@LINE+1]]:{{.*}} error: cannot tell whether this reads a pointer or a secret from a union
MASKED void copy_union(MASK_SECRET struct slot *to, MASK_SECRET const struct slot *from) { *to = *from; }

MASKED MASK_SECRET uint32_t both_members(MASK_SECRET struct either *e, int counts) {
  // CHECK: ambiguous.c:[[@LINE+1]]:{{.*}} error: this secret field of 'e' lies over a public field
  return counts ? e->as.counter.count : e->as.key.first;
}

MASKED MASK_SECRET uint32_t both_casts(MASK_SECRET void *v, int counts) {
  // CHECK: ambiguous.c:[[@LINE+1]]:{{.*}} error: this secret field of 'v' lies over a public field
  return counts ? ((struct counter *)v)->count : ((struct key *)v)->first;
}

MASKED MASK_SECRET uint32_t struct_or_key(MASK_SECRET void *v, int counts) {
  const struct counter *c = v;
  // CHECK: ambiguous.c:[[@LINE+1]]:{{.*}} error: this reads plain bytes of 'v' where other code of the entry has a public field
  return counts ? c->count : *(uint32_t *)v;
}

MASKED void key_then_struct(MASK_SECRET uint8_t *bytes) {
  struct key k;
  // CHECK: ambiguous.c:[[@LINE+1]]:{{.*}} error: this reads plain bytes of 'bytes' where
  __builtin_memcpy(&k, bytes, sizeof k);
  ((struct counter *)bytes)->nonce[0] = k.first;
}

// CHECK: ambiguous.c:[[@LINE+1]]:{{.*}} error: 'key' is a MASK_SECRET_POINTER, but lies in 'k', which is not marked
MASKED void unmarked(MASK_SECRET uint32_t *out, const struct keyed *k) { *out &= *k->key; }

struct keyed plain;
// CHECK: ambiguous.c:[[@LINE+1]]:{{.*}} error: 'key' is a MASK_SECRET_POINTER, but lies in 'plain', which is not marked
MASKED void unmarked_global(MASK_SECRET uint32_t *out) { *out &= *plain.key; }

// CHECK: ambiguous.c:[[@LINE+1]]:{{.*}} error: 'key' is a MASK_SECRET_POINTER, but this value of it comes from memory which is not marked
MASKED void unmarked_value(MASK_SECRET uint32_t *out, struct keyed k) { *out &= *k.key; }

void fill(struct keyed *);
MASKED void filled(MASK_SECRET uint32_t *out) {
  struct keyed k;
  fill(&k);
  // CHECK: ambiguous.c:[[@LINE+1]]:{{.*}} error: 'key' is a MASK_SECRET_POINTER, but this value of it
  *out &= *k.key;
}

// CHECK: ambiguous.c:[[@LINE+1]]:{{.*}} error: 'k->key' is a MASK_SECRET_POINTER, so it can only be null or point into
MASKED void to_public(MASK_SECRET struct keyed *k, uint32_t *plain) { k->key = plain; }

MASKED void to_local(MASK_SECRET struct keyed *k) {
  uint32_t local = k->chain;
  // CHECK: ambiguous.c:[[@LINE+1]]:{{.*}} error: 'k->key' is a MASK_SECRET_POINTER, so it can only be null or point into
  k->key = &local;
}

MASKED void by_bytes(MASK_SECRET struct keyed *to, MASK_SECRET const struct keyed *from) {
  for (size_t i = 0; i < sizeof *to; i++)
    // CHECK: ambiguous.c:[[@LINE+1]]:{{.*}} error: this may read a part of a MASK_SECRET_POINTER in 'from'
    ((char *)to)[i] = ((const char *)from)[i];
}
