// A timer's handler takes, fills, rekeys and masks while the main program does
// the same. No word is given twice, with exclusive accesses or, as on the
// Cortex-M0, with interrupts masked. Without locks one is.
// REQUIRES: qemu-arm
// DEFINE: %{flags} = -O2 -I%root/runtime -I%root/runtime/board -DMASK_ORDER=2 -DMASK_RNG=MASK_RNG_POOL -c %s -o %t.o
// DEFINE: %{run} = %firmware %t.o -o %t.elf && timeout 100 qemu-system-arm -machine netduinoplus2 \
// DEFINE:   -display none -monitor none -serial none -semihosting -icount shift=3 -kernel %t.elf 2>&1
// RUN: %mask_m4 %{flags} && %{run} | FileCheck %s
// RUN: %mask_host --target=thumbv6m-none-eabi -ffreestanding -w %{flags} && %{run} | FileCheck %s
// CHECK: no word twice
// RUN: %mask_m4 -DCONTROL %{flags} && %{run} | FileCheck %s --check-prefix CONTROL
// CONTROL: a word twice
#include "Inputs/contention.h"
#include "board.h"
#include <maskpass/mask.h>

#define VECTOR_TABLE BOARD_REG(0xe000ed08)
#define TIMER_CONTROL BOARD_REG(0xe000e010)
#define TIMER_PERIOD BOARD_REG(0xe000e014)

static struct taker takers[2] = {{1}, {2}};
static int wrong;

// An even number of words, its drop-in's included.
MASKED void both(MASK_SECRET uint32_t x[static 4]) {
  x[0] &= x[2];
  x[1] &= x[3];
}

static void mask(struct taker *t) {
  uint32_t x[4] = {t->random, ~0u, 0x0ff00ff0, 7};
  both(x);
  wrong |= x[0] != (t->random & 0x0ff00ff0) || x[1] != 7;
}

static void on_timer(void) {
  TIMER_PERIOD = 2000 + 8 * pick(&takers[1]);
  act(&takers[1]);
  if (pick(&takers[1]) < 32)
    mask(&takers[1]);
}

int main(void) {
  static _Alignas(512) void (*handlers[16])(void) = {[15] = on_timer};
  VECTOR_TABLE = (uintptr_t)handlers;
  TIMER_PERIOD = 2000;
  start_pool();
  while (takers[1].met_source < 1000 || takers[1].met_ring < 100) {
    TIMER_CONTROL = 7;
    while (act(&takers[0]))
      if (pick(&takers[0]) < 32)
        mask(&takers[0]);
    TIMER_CONTROL = 0;
    if (has_repeats(takers, 2)) {
      board_print("a word twice\n");
      return 0;
    }
  }
  board_print(wrong ? "wrong results\n" : "no word twice\n");
  return 0;
}
