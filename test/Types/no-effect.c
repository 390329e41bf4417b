// A mark that masks nothing, or that cannot be followed, is an error.
// RUN: not %mask_m4 -ferror-limit=0 -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: not %mask_m4 -ferror-limit=0 -fplugin=%build/libMaskPass.so -c %s -o %t.o 2>&1 | FileCheck %s
#include <maskpass/mask.h>

struct pointers {
  const uint8_t *key, *more[2];
  MASK_PUBLIC uint8_t length;
};
struct linked {
  uint32_t word, *key;
  struct pointers *next;
  void (*call)(void);
};

// CHECK-DAG: no-effect.c:[[@LINE+1]]: MASK_SECRET on 'g' covers no secret byte
MASK_SECRET const uint8_t *g;
// CHECK-DAG: error: MASK_SECRET on 'k' covers no secret byte{{.*}}mark the secret bytes themselves
MASKED void by_pointers(MASK_SECRET uint8_t *o, MASK_SECRET const uint8_t *const *k) { *o ^= k[0][0] & g[0]; }
// CHECK-DAG: error: MASK_SECRET on 'c' covers no secret byte{{.*}}MASK_SECRET_POINTER(type, field)
MASKED void by_context(MASK_SECRET uint8_t *o, MASK_SECRET const struct pointers *c) { *o ^= c->key[0]; }
// CHECK-DAG: error: MASK_SECRET on 'v' covers no secret byte
MASKED void by_value(MASK_SECRET uint8_t *o, MASK_SECRET struct pointers v) { *o ^= v.key[0]; }
// CHECK-DAG: error: MASK_SECRET on 'f' covers no secret byte
MASKED void by_function(MASK_SECRET uint8_t *o, MASK_SECRET uint8_t (*f)(void)) { *o ^= f(); }
// CHECK-DAG: error: MASK_SECRET on the result of 'returned' covers no secret byte
MASKED MASK_SECRET struct pointers returned(void) { return (struct pointers){0}; }

// CHECK-DAG: no-effect.c:[[@LINE+1]]: MASK_SECRET on this declaration of 'elsewhere' cannot mask it
extern MASK_SECRET uint8_t elsewhere[16];
MASKED void by_extern(MASK_SECRET uint8_t *o) { *o ^= elsewhere[0]; }

// CHECK-DAG: no-effect.c:[[@LINE+1]]: MASK_SECRET_POINTER cannot mark 'word', which is no pointer to data
MASK_SECRET_POINTER(struct linked, word);
// CHECK-DAG: MASK_SECRET_POINTER cannot mark 'call', which is no pointer to data
MASK_SECRET_POINTER(struct linked, call);
// CHECK-DAG: MASK_PUBLIC_MEMBER cannot mark 'next->length', which is no part of that struct
MASK_PUBLIC_MEMBER(struct linked, next->length);
// CHECK-DAG: MASK_PUBLIC_MEMBER cannot mark 'more[2]', which is no part of that struct
MASK_PUBLIC_MEMBER(struct pointers, more[2]);
// CHECK-DAG: 'key' has both MASK_PUBLIC_MEMBER and MASK_SECRET_POINTER
MASK_SECRET_POINTER(struct linked, key);
MASK_PUBLIC_MEMBER(struct linked, key);

// Clang would fold the first, and not pass the other marks on.
// CHECK-DAG: no-effect.c:[[@LINE+1]]: secret global 'folded' is const, so Clang puts its value into the code
MASK_SECRET static const uint32_t folded = 0x12345678;
// CHECK-DAG: warning: {{.*}}no-effect.c:[[@LINE+1]]: secret global 'parts' is const, so Clang may put
MASK_SECRET static const struct linked parts = {1};
MASKED void by_constant(MASK_SECRET uint32_t *o) { *o &= folded ^ parts.word; }

// CHECK-DAG: no-effect.c:[[@LINE+1]]: this MASK_SECRET does not reach the definition of 'by_typedef'
typedef void cipher(MASK_SECRET const uint32_t *k, MASK_SECRET uint32_t *o);
cipher by_typedef;
MASKED void by_typedef(const uint32_t *k, MASK_SECRET uint32_t *o) { *o ^= k[0] & k[1]; }
MASKED void too_late(const uint32_t *k, MASK_SECRET uint32_t *o) { *o ^= k[0] & k[1]; }
// CHECK-DAG: no-effect.c:[[@LINE+1]]: this MASK_SECRET does not reach the definition of 'too_late'
void too_late(MASK_SECRET const uint32_t *k, MASK_SECRET uint32_t *o);

MASKED void inner_extern(MASK_SECRET uint32_t *o) {
  // CHECK-DAG: no-effect.c:[[@LINE+1]]: MASK_SECRET on this declaration of 'inner' cannot mask it
  extern MASK_SECRET uint32_t inner;
  *o &= inner;
}
