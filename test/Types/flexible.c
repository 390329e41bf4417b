// Public fields repeat through a flexible array, at constant and run-time indices alike.
// RUN: %S/Inputs/run.sh %build %s %t
#include "Inputs/check.h"

struct slot {
  MASK_PUBLIC uint32_t position;
  uint32_t state;
};
struct pool {
  uint32_t key;
  struct slot slots[];
};

MASKED void step(MASK_SECRET struct pool *p, unsigned n) {
  p->slots[1].position++;
  for (unsigned i = 0; i < n; i++)
    p->slots[i].state ^= p->key + p->slots[i].position;
  p->slots[1].position *= 2;
}
void MASK_ENTRY(step)(void *, size_t, unsigned);

int main(void) {
  static uint32_t p[MASK_SHARES][5] = {{0x50, 1, 0x100, 2, 0x200}};
  for (int i = 0; i < 5; i += 2)
    mask_remask(&p[0][i], sizeof p[0], 4);
  MASK_ENTRY(step)(p, sizeof p[0], 2);
  CHECK(PUBLIC_IS(p, p[0][1], 1) && SECRET_IS(p, p[0][2], 0x151));
  CHECK(PUBLIC_IS(p, p[0][3], 6) && SECRET_IS(p, p[0][4], 0x253));
  return 0;
}
