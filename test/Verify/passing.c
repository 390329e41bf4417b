// Public values of every kind go where the AAPCS puts them. Were one misplaced, the secret's pointer
// and stride would be too, and the run would go astray.
// RUN: %mask_m4 -O2 -c %s -o %t.o && mask-verify %t.o
// RUN: %mask_m4 -O2 -mfloat-abi=hard -mfpu=fpv4-sp-d16 -c %s -o %t.o && mask-verify %t.o
// RUN: llvm-readelf --string-dump=.maskpass %t.o | FileCheck %s
// RUN: not mask-sim --entry floats --arg x=1 --arg y=1 --arg z=1 %t.o 2>&1 | FileCheck %s --check-prefix=SIM
// SIM: a harness cannot pass 'x' by value
#include <maskpass/mask.h>

struct halves {
  uint32_t low, high;
};
struct wide {
  uint64_t low, high;
};
struct large {
  uint32_t words[20];
};
struct point {
  float x, y;
};

// CHECK: "name":"floats"{{.*}}"x",{{[^}]*}}"fpu":true}{{.*}}"y",{{[^}]*}}"even":true,"fpu":true}{{.*}}"z",{{[^}]*}}"fpu":true}
MASKED void floats(float x, double y, struct point z, MASK_SECRET uint32_t s[static 2]) { s[0] &= s[1]; }

// CHECK: "name":"odd"{{.*}}"name":"h","bytes":8,"read":false,"written":false}
MASKED void odd(uint32_t n, struct halves h, MASK_SECRET uint32_t s[static 2]) { s[0] &= s[1] ^ n ^ h.high; }

// CHECK: "name":"even"{{.*}}"name":"w","bytes":16,{{[^}]*}}"even":true}
MASKED void even(uint32_t n, struct wide w, MASK_SECRET uint32_t s[static 2]) { s[0] &= s[1] ^ n ^ w.high; }

// CHECK: "name":"copied"{{.*}}{"kind":"value","name":"l","bytes":80,
MASKED void copied(struct large l, MASK_SECRET uint32_t s[static 2]) { s[0] &= s[1] ^ l.words[19]; }
