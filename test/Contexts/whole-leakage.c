// Remasking, copying and wiping a context leak nothing. One control copies it in plain C.
// RUN: %mask_m4 -O2 -c %S/whole.c -o %t.o
// DEFINE: %{test} = %s %t.o -o %t.elf && mask-sim --leak 1500 --model transition %t.elf
// RUN: %firmware -O2 %{test}
// RUN: %firmware_gcc -Os %{test}
// RUN: not mask-sim --leak 1500 --rng zero %t.elf | FileCheck %s
// RUN: %firmware -O2 -DCONTROL %s %t.o -o %t.elf
// RUN: not mask-sim --leak 1500 --model transition %t.elf | FileCheck %s
// CHECK: leaks:
#include "Inputs/session.h"
#include "board.h"
#include <maskpass/shares.h>

static struct session s[MASK_SHARES], copy[MASK_SHARES];

static void handle(void) {
#ifdef CONTROL
  for (int i = 0; i < MASK_SHARES; i++)
    copy[i].sum = s[i].sum;
#endif
  mask_context_remask(MASK_LAYOUT(session), s, sizeof s[0]);
  mask_context_copy(MASK_LAYOUT(session), copy, sizeof copy[0], s, sizeof s[0]);
  mask_context_copy(MASK_LAYOUT(session), s, sizeof s[0], copy, sizeof copy[0]);
  mask_context_wipe(MASK_LAYOUT(session), copy, sizeof copy[0]);
}

int main(void) {
  for (;;) {
    board_class_input(&s[0].sum, sizeof s[0].sum);
    for (int i = 0; i < LANES; i++)
      board_class_input(s[0].lanes[i].bytes, sizeof s[0].lanes[i].bytes);
    mask_context_share(MASK_LAYOUT(session), s, sizeof s[0], s);
    BOARD_MEASURE(handle);
  }
}
