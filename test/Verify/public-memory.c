// The report names all the memory that a run read as public, and no other.
// RUN: %mask_m4 -O2 -c %s -o %t.o && mask-verify %t.o | FileCheck %s --implicit-check-not='taken as'
// RUN: %mask_m4 -Os -DMASK_ORDER=2 %rng_polling -c %s -o %t.o
// RUN: mask-verify %t.o | FileCheck %s --implicit-check-not='taken as'
// RUN: mask-verify --json --entry fields %t.o | tr -d ' \n' | FileCheck %s --check-prefix=JSON
#include <maskpass/mask.h>

// CHECK-LABEL: nothing_masked_d{{.}}: secure
MASKED void nothing(MASK_SECRET uint32_t s[static 2], uint32_t n, const uint32_t *unread, uint32_t *written) {
  s[0] &= s[1] ^ n;
  *written = n;
}

struct config {
  const uint8_t *salt;
};

// CHECK-LABEL: behind_buffer_masked_d{{.}}: secure
// CHECK-NEXT: taken as public: what pointers in config lead to
// CHECK-NEXT: taken as public: the buffer config
// CHECK-NEXT: taken as public: the buffer nonce
MASKED void behind_buffer(MASK_SECRET uint32_t *s, const struct config *config, const uint8_t *nonce) {
  *s ^= config->salt[nonce[0] & 3];
}

struct counted {
  MASK_PUBLIC uint16_t position, overwritten;
  uint32_t state;
  MASK_PUBLIC uint32_t rounds;
};

// CHECK-LABEL: fields_masked_d{{.}}: secure
// CHECK-NEXT: taken as public: the fields of c at bytes 0..1, 8..11{{$}}
// JSON: "taken_as_public":[{"bytes":{{\[}}[0,2],[8,12]],"description":"{{[^"]*}}","kind":"fields","name":"c"}]
MASKED void fields(MASK_SECRET struct counted *c) {
  c->overwritten = 1;
  c->state ^= c->position + c->rounds;
}

uint32_t counter;
extern const uint32_t elsewhere[8];
const uint32_t table[8] = {3, 1, 4, 1, 5, 9, 2, 6};
const uint32_t *chosen;

// CHECK-LABEL: globals_masked_d{{.}}: secure
// CHECK-NEXT: taken as public: what pointers in chosen lead to
// CHECK-NEXT: taken as public: the global chosen
// CHECK-NEXT: taken as public: the global counter
// CHECK-NEXT: taken as public: the global elsewhere
// CHECK-NEXT: taken as public: the global table
// CHECK-NEXT: taken as public: memory near 0x40020000
MASKED void globals(MASK_SECRET uint32_t *s) {
  *s ^= table[counter & 7] + elsewhere[5] + chosen[1] + *(volatile uint32_t *)0x40020010;
}
