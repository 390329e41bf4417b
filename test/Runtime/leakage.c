// Remasking, copying and wiping leak nothing at first order under transitions,
// whichever compiler builds them. One control copies in plain C.
// DEFINE: %{test} = %s -o %t.elf && mask-sim --leak 1500 --model transition %t.elf
// RUN: %firmware -O0 %{test}
// RUN: %firmware -O2 %rng_fast %{test}
// RUN: %firmware -Oz -DMASK_ORDER=2 %{test}
// RUN: %firmware -O1 -DMASK_RNG=MASK_RNG_POOL %{test}
// RUN: %firmware_gcc -O0 %rng_polling %{test}
// RUN: %firmware_gcc -O3 %{test}
// RUN: not mask-sim --leak 1500 --rng zero %t.elf | FileCheck %s
// RUN: %firmware -O2 -DCONTROL %s -o %t.elf
// RUN: not mask-sim --leak 1500 --model transition %t.elf | FileCheck %s
// CHECK: leaks:
#include "board.h"
#include <maskpass/shares.h>

static uint32_t key[MASK_SHARES][3], other[MASK_SHARES + 1][3];

static void handle(size_t offset, size_t size) {
  char *shares = (char *)key + offset;
#ifdef CONTROL
  for (size_t i = 0; i < MASK_SHARES; ++i)
    other[i][0] = key[i][0];
#endif
  mask_copy(other, sizeof other[0], shares, sizeof key[0], size);
  // Each share now overwrites one of another index.
  mask_copy(other + 1, sizeof other[0], shares, sizeof key[0], size);
  mask_remask(shares, sizeof key[0], size);
  mask_remask(shares, sizeof key[0], size);
  mask_wipe(other, sizeof other[0], size);
  mask_wipe(other + 1, sizeof other[0], size);
}

static void handle_words_and_bytes(void) {
  handle(0, 4);
  handle(3, 1);
  handle(1, 10);
}

int main(void) {
  for (;;) {
    board_class_input(key[0], sizeof key[0]);
    mask_share(key, sizeof key[0], key[0], sizeof key[0]);
    BOARD_MEASURE(handle_words_and_bytes);
  }
}
