/* Runs `kernel` on LENGTH bytes for a fixed-versus-random test. The input starts as the key does,
 * but for the bits DIFFER, so that a declassified comparison is the same in both classes. */
#include "board.h"
#include <maskpass/shares.h>

void MASK_ENTRY(kernel)(void *out, size_t, const void *in, size_t, const void *key, size_t, unsigned n);

uint32_t mask_random(void) { return BOARD_RNG_DR; }

/* With the generator under test, so that the control has no masks at all. */
static void share(uint32_t *first, uint32_t *second, uint32_t value) {
  *second = mask_random();
  *first = value ^ *second;
}

int main(void) {
  static uint32_t out[2][16], in[2][16], key[2][8];
  for (;;) {
    const uint32_t keep = 0u - board_class();
    for (unsigned i = 0; i < 16; ++i) {
      const uint32_t word = board_bench_random() & keep;
      share(&in[0][i], &in[1][i], word);
      share(&out[0][i], &out[1][i], 0);
      if (i < 8)
        share(&key[0][i], &key[1][i], i < 4 ? word ^ DIFFER : board_bench_random() & keep);
    }
    BOARD_MEASURE(MASK_ENTRY(kernel), out, sizeof out[0], in, sizeof in[0], key, sizeof key[0], LENGTH);
  }
}
