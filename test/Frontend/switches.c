// A large switch on a secret becomes tables, and stays small.
// RUN: env STEP=3 %compare %s %t host:-O0:1 host:-O2:2
// RUN: %mask_m4 -O2 -c %s -o %t.o
// RUN: llvm-size %t.o | awk 'NR == 2 { exit $1 > 30000 }'
#include "Inputs/kernel.h"

#define FOUR(m, i) m(i) m(i + 1) m(i + 2) m(i + 3)
#define SIXTEEN(m, i) FOUR(m, i) FOUR(m, i + 4) FOUR(m, i + 8) FOUR(m, i + 12)
#define SIXTY_FOUR(m, i) SIXTEEN(m, i) SIXTEEN(m, i + 16) SIXTEEN(m, i + 32) SIXTEEN(m, i + 48)
#define MIXED(i) ((uint8_t)(((i) * 167 + 13) * ((i) | 5) >> 3))

static uint8_t substitute(uint8_t x) {
#define RETURN(i) \
  case i:         \
    return MIXED(i);
  switch (x) {
    SIXTY_FOUR(RETURN, 0)
    SIXTY_FOUR(RETURN, 64)
    SIXTY_FOUR(RETURN, 128)
    SIXTY_FOUR(RETURN, 192)
  }
  return 0;
}

// Negative labels, holes, a default, and cases of several kinds.
static uint64_t sundry(int x, uint8_t *place, uint8_t y) {
  uint64_t wide = 5;
#define STORE(i)               \
  case i:                      \
    *place = y ^ MIXED(i + 9); \
    break;
#define WIDE(i)                         \
  case i:                               \
    wide = 0x100000003u * MIXED(i) + 1; \
    break;
  switch (x) {
    SIXTEEN(STORE, -9)
    FOUR(WIDE, 9)
    FOUR(WIDE, 16)
  case 7:
    *place = 1;
    // fall through
  case 14:
    return y;
  default:
    wide = 6;
  }
  return wide;
}

KERNEL {
  out[0] = substitute(in[0]);
  put64(out + 8, sundry((int8_t)in[1] >> 2, out + 1, key[0]));
  // On a public value the result is public.
  out[16 + (substitute((uint8_t)n) & 15)] = key[1];
}
