// The library's ordinary build has its own static functions. A pointer to one of them matches through
// the exported table, whichever copy of that the linker takes.
// RUN: %mask_m4 -O2 -DMASKED_BUILD -c %s -o %t.o && mask-verify %t.o
// RUN: llvm-objcopy --weaken-symbol=ciphers %t.o
// RUN: %firmware -O2 %s %t.o -o %t.elf && mask-sim %t.elf
#include <stdint.h>

struct cipher {
  int id;
  uint32_t (*run)(uint32_t);
};
static uint32_t left(uint32_t x) { return x & x << 1; }
static uint32_t right(uint32_t x) { return x & x >> 1; }
static const struct cipher first = {1, left}, second = {2, right};
const struct cipher *const ciphers[] = {&first, &second};

#ifdef MASKED_BUILD
#include <maskpass/mask.h>

MASKED void apply(MASK_SECRET uint32_t *x, const struct cipher *with) { *x = with->run(*x); }
#else
#include "Inputs/caller.h"

void MASK_ENTRY(apply)(SECRET, const struct cipher *);

int main(void) {
  static uint32_t x[MASK_SHARES] = {0xf0};
  MASK_ENTRY(apply)(SHARES(x), &second);
  CHECK(word_at(x, 4) == 0x70);
  MASK_ENTRY(apply)(SHARES(x), &first);
  CHECK(word_at(x, 4) == 0x60);
  return 0;
}
#endif
