// A mark on one instance of a template leaves the others secret.
// RUN: %mask_m4 -Rpass=mask -c %s -o %t.o 2>&1 | FileCheck %s
#include <maskpass/mask.h>

template <class T>
struct Pair {
  T count, key;
};
MASK_PUBLIC_MEMBER(Pair<uint32_t>, count);

// CHECK: masked 'marked'{{.*}} 0 ANDs
MASKED void marked(MASK_SECRET Pair<uint32_t> *p) { p->key &= p->count; }
// CHECK: masked 'other'{{.*}} 1 ANDs
MASKED void other(MASK_SECRET Pair<int32_t> *p) { p->key &= p->count; }
