// MASK_PUBLIC that has no effect leaves data secret. That is said, but does not stop -Werror.
// RUN: %mask_m4 -Werror -Rpass=mask -c %s -o %t.o 2>&1 | FileCheck %s
#include <maskpass/mask.h>

// CHECK-DAG: remarks.c:[[@LINE+1]]: remark: MASK_PUBLIC has no effect on a typedef
typedef MASK_PUBLIC uint32_t counter;
struct flags {
  // CHECK-DAG: remarks.c:[[@LINE+1]]: remark: MASK_PUBLIC has no effect on the bit-field 'ready'
  MASK_PUBLIC unsigned ready : 1;
  counter count;
};

// CHECK-DAG: masked 'both'{{.*}} 1 ANDs
MASKED void both(MASK_SECRET struct flags *f) { f->count &= f->ready; }
