// A block on the heap, a call through a pointer and the wipe before free() leak nothing.
// RUN: %mask_m4 -O2 -c %s -o %t.o
// RUN: %firmware -O2 -DCALLER %s %t.o -o %t.elf && mask-sim --leak 1000 --model transition %t.elf
// RUN: not mask-sim --leak 1000 --rng zero %t.elf | FileCheck %s
// CHECK: leaks:
#ifndef CALLER
#include <maskpass/mask.h>

void *malloc(size_t), free(void *);

static uint32_t both(uint32_t a, uint32_t b) { return a & b; }
static uint32_t either(uint32_t a, uint32_t b) { return a | b; }
uint32_t (*operations[])(uint32_t, uint32_t) = {both, either};

MASKED void fold(MASK_SECRET uint32_t x[static 2], size_t n) {
  uint32_t *block = malloc(4 * n);
  if (!block)
    return;
  for (size_t i = 0; i < n; i++)
    block[i] = x[i % 2] >> i % 32;
  for (size_t i = 1; i < n; i++)
    x[0] ^= operations[i % 2](block[i], block[i - 1]);
  free(block);
}
#else
#include "Inputs/caller.h"
#include "board.h"

void MASK_ENTRY(fold)(SECRET, size_t);

static uint32_t x[MASK_SHARES][2], heap[16];
void *malloc(size_t size) { return size <= sizeof heap ? heap : NULL; }
void free(void *block) { (void)block; }

int main(void) {
  for (;;) {
    board_class_input(x[0], sizeof x[0]);
    mask_share(SHARES(x), x[0], sizeof x[0]);
    BOARD_MEASURE(MASK_ENTRY(fold), x, sizeof x[0], 3);
  }
}
#endif
