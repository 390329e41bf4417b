// Evaluating each level of this nest twice would pass the limit on evaluated instructions.
// RUN: env STEP=5 %compare %s %t host:-O0:1 host:-O2:1
#include "Inputs/kernel.h"

// Most levels have one pass, so that the test ends.
#define LEVEL(i, shift, body)                           \
  for (unsigned i = 0; i <= (n + shift) % 7 / 6; i++) { \
    body state[shift & 3] ^= i + shift;                 \
  }
#define FOUR(name, shift, body)     \
  LEVEL(name##0, (shift),           \
        LEVEL(name##1, (shift + 1), \
              LEVEL(name##2, (shift + 2), LEVEL(name##3, (shift + 3), body))))

KERNEL {
  uint32_t state[4] = {get32(key), 0, n, 0}, passes = 0, later = 0;
  const uint8_t *next = in;
  FOUR(a, 0, FOUR(b, 4, FOUR(c, 8, FOUR(d, 12, FOUR(e, 16, FOUR(f, 20, {
                                                      state[1] ^= later;
                                                      later = state[0] & state[2] >> 1;
                                                      state[0] ^= *next++;
                                                      out[16 + (passes++ & 31)] ^= (uint8_t)later;
                                                    }))))))
  memcpy(out, state, sizeof state);
}
