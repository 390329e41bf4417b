/* Calls moved.c with r9 as the static base, as -frwpi has it. */
#include "board.h"

#include <maskpass/shares.h>

void MASK_ENTRY(add_constants)(uint32_t *s, size_t stride, unsigned first);
void plain(uint32_t *s, unsigned first);
extern uint32_t calls;

/* Fixed addresses, which need no base. */
#define LOG ((volatile uint32_t *)0x20008000)
enum { DRAWS,
       WRONG_BASES,
       STATE,
       BASE = 0x20004000 };

uint32_t mask_random(void) {
  uint32_t r9;
  __asm__ volatile("mov %0, r9" : "=r"(r9));
  LOG[DRAWS]++;
  LOG[WRONG_BASES] += r9 != BASE;
  return LOG[STATE] = LOG[STATE] * 1664525 + 1013904223;
}

__attribute__((noinline)) static int run(void) {
  uint32_t expected[5] = {1, 2, 3, 4, 5}, shares[MASK_SHARES][5], result[5];
  LOG[DRAWS] = LOG[WRONG_BASES] = calls = 0;
  mask_share(shares, sizeof result, expected, sizeof result);
  MASK_ENTRY(add_constants)(shares[0], sizeof result, 2);
  mask_unshare(result, shares, sizeof result, sizeof result);
  plain(expected, 2);
  board_print(memcmp(result, expected, sizeof result) ? "wrong" : "right");
  board_print(", calls: ");
  board_print_unsigned(calls);
  board_print(LOG[DRAWS] && !LOG[WRONG_BASES] ? ", r9 kept\n" : ", r9 lost\n");
  return 0;
}

int main(void) {
  __asm__ volatile("mov r9, %0" ::"r"(BASE));
  return run();
}
