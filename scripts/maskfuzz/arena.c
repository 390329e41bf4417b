/* arena.c - plays scenarios, and prints a digest of the arena after each call.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#include "arena.h"

#include "console.h"

#ifndef __arm__
#include <setjmp.h>
#include <signal.h>
#endif

_Alignas(8) uint8_t arena[ARENA], shares[MASK_SHARES][ARENA];
unsigned n;
uint32_t result;

static uint8_t roles[ARENA];
static uint32_t inputs;
static const char *playing;
static int shared;

void refill(void) {
  for (unsigned at = 0; at < ARENA; ++at)
    arena[at] = (uint8_t)next(&inputs);
  declare(SECRET, 0, ARENA);
}

void declare(enum role role, unsigned at, unsigned size) {
  while (size--)
    roles[at++] = (uint8_t)role;
}

void play(const char *name, void (*scenario)(void)) {
  static const uint8_t lengths[] = {0, 3, 13, 22, 64};
  playing = name;
  inputs = 1;
  for (unsigned round = 0; round < sizeof lengths; ++round) {
    n = lengths[round];
    refill();
    scenario();
  }
}

void begin(const char *call, int on_shares) {
  print(playing);
  print(", n = ");
  print_number(n);
  print(": ");
  print(call);
  result = 0;
  shared = on_shares;
#ifndef MASK_DISABLE
  if (!shared)
    return;
  mask_share(shares, ARENA, arena, ARENA);
  for (unsigned at = 0; at < ARENA; ++at)
    for (unsigned i = 0; roles[at] == PUBLIC && i < MASK_SHARES; ++i)
      shares[i][at] = i ? 0 : arena[at];
#endif
}

void end(void) {
  uint32_t digest = result;
  uint8_t stray = 0;
  for (unsigned at = 0; at < ARENA; ++at) {
    if (shared) {
      arena[at] = shares[0][at];
      for (unsigned i = 1; i < MASK_SHARES; ++i) {
        arena[at] ^= shares[i][at];
        stray |= roles[at] == PUBLIC ? shares[i][at] : 0;
      }
    }
    if (roles[at] != PADDING)
      digest = (digest ^ arena[at]) * 16777619U;
  }
  print(" gives ");
  if (stray)
    print("a public field outside share 0");
  else
    print_number(digest);
  print("\n");
}

#ifdef __arm__
/* A trap would end the emulation, so the host alone makes these calls. */
void right_or_trap(const char *call, void (*drop_in)(void)) {
  (void)drop_in;
  begin(call, 0);
  print(" gives an allowed trap\n");
  refill();
}
#else
static sigjmp_buf before_call;

static void trapped(int signal) { siglongjmp(before_call, signal); }

void right_or_trap(const char *call, void (*drop_in)(void)) {
  begin(call, 0);
  if (sigsetjmp(before_call, 1)) {
    print(" gives an allowed trap\n");
  } else {
    /* In the unmasked build a trap is UBSan's, and must stop the run. */
    if (ON_SHARES) {
      signal(SIGILL, trapped);
      signal(SIGTRAP, trapped);
    }
    drop_in();
    end();
  }
  signal(SIGILL, SIG_DFL);
  signal(SIGTRAP, SIG_DFL);
  refill();
}
#endif

int main(void) {
  play_all();
  return 0;
}
