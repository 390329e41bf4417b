// Accesses that the source does not make stay inside the buffer, also where only
// the caller knows its size.
// RUN: env STEP=9 %compare %s %t host:-O2:1 m4:-Os:1
#include "Inputs/kernel.h"

// Both are large enough to be shared among their calls.
static void update(uint8_t *table, uint8_t at, uint8_t by) { table[at & 63] = (table[at & 63] + by) * by; }

static void scale(uint8_t *text, uint8_t by, unsigned most) {
  for (unsigned i = 0; i < most && text[i]; i++)
    text[i] = (text[i] + by) * by | 1;
}

KERNEL {
  uint8_t a[36], b[40];
  for (int i = 0; i < 36; i++)
    a[i] = b[i + 4] = b[i & 3] = in[i] | 1;
  update(a, (key[0] & 31) + (key[1] & 3), key[2]);
  update(b, (key[3] & 31) + (key[4] & 3), key[5]);
  update(a, (key[6] & 31) + (key[7] & 3), key[8]);
  a[35] = b[39] = 0;
  scale(a, key[9], n);
  scale(b, key[10], n);
  scale(b + 1, key[11], n);
  for (int i = 0; i < 36; i++)
    out[i] = a[i] ^ b[i + 4];

  out[9] = 0;
  for (unsigned i = 0; i < 80 && out[i]; i++)
    out[i] += key[12];
}
