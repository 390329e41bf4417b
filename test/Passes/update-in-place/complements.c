// Two products in a row give the plain result, with a NOT at any set of their five places.
// RUN: mask-sim --compare 3 -DMASK_SCHEME=MASK_SCHEME_LINEAR %s
#include <maskpass/mask.h>

static uint32_t flip(uint32_t x, int nots, int place) { return nots >> place & 1 ? ~x : x; }

#define PAIRS(name, first)                                                                          \
  MASKED void name(MASK_SECRET uint32_t out[static 32], MASK_SECRET const uint32_t in[static 48]) { \
    _Pragma("unroll") for (int i = 0; i < 16; i++) {                                                \
      const int nots = first + i;                                                                   \
      const uint32_t a = in[3 * i], b = in[3 * i + 1], c = in[3 * i + 2];                           \
      out[2 * i] = flip(a, nots, 0) ^ (flip(b, nots, 1) & flip(c, nots, 4));                        \
      out[2 * i + 1] = flip(a, nots, 2) & flip(b, nots, 3);                                         \
    }                                                                                               \
  }

PAIRS(plain_c, 0)
PAIRS(inverted_c, 16)
