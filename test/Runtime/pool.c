// The pool gives ChaCha8's stream however it is cut up, erases what it has
// given, and stops when it has no key.
// DEFINE: %{sources} = -Wall -Wextra -Wconversion -Werror %s %root/runtime/*.c -o %t.elf
// RUN: %firmware -O2 %{sources} && mask-sim %t.elf | FileCheck %s
// RUN: %firmware_gcc -Os -std=c99 %{sources} && mask-sim %t.elf | FileCheck %s
// RUN: %firmware -O1 -DMASK_PRNG_PORTABLE %{sources} && mask-sim %t.elf | FileCheck %s
// CHECK:      in pieces: right
// CHECK-NEXT: through the ring: right
// CHECK-NEXT: with a device: right
// CHECK-NEXT: copies left: 0 of the words taken, and 1 of one in the ring
// CHECK-NEXT: after a wipe: 0
// CHECK-NEXT: the same seed again: right
// RUN: %firmware -O1 -DMISUSE='mask_pool_random()' %{sources} && not mask-sim %t.elf 2>&1 | FileCheck %s --check-prefix STOP
// RUN: %firmware -O1 -DMISUSE='start(), mask_pool_fill(9), mask_pool_wipe(), mask_pool_random()' %{sources} && not mask-sim %t.elf 2>&1 | FileCheck %s --check-prefix STOP
// RUN: %firmware -O1 -DMISUSE='seed[0] = 0, start()' %{sources} && not mask-sim %t.elf 2>&1 | FileCheck %s --check-prefix STOP
// RUN: %firmware -O1 -DMISUSE='step = 0, mask_pool_start_device(device, ring, 9)' %{sources} && not mask-sim %t.elf 2>&1 | FileCheck %s --check-prefix STOP
// A wipe that interrupts a draw stops it.
// RUN: %firmware -O1 -DMISUSE='mask_pool_start_device(device, 0, 0), during = mask_pool_wipe, mask_pool_random()' %{sources} && not mask-sim %t.elf 2>&1 | FileCheck %s --check-prefix STOP
// STOP: fault 1
// STOP: trap
// RUN: %firmware -O1 -DMISUSE='mask_pool_start_device(device, 0, 0), during = start, mask_pool_random()' %{sources} && not mask-sim %t.elf 2>&1 | FileCheck %s --check-prefix BUSY
// BUSY: fault 5
// The cost of a word, with its share of the new keys.
// RUN: %firmware -O2 -DTIMED %{sources} && mask-sim %t.elf | FileCheck %s --check-prefix COST
// COST: cycles a word: {{2[0-9]$}}
#include "board.h"
#include <maskpass/rng.h>

enum { WORDS = 1100,
       RING_WORDS = 37 };
static uint32_t seed[8] = {1}, ring[RING_WORDS], words[WORDS];
static uint32_t step = 1, device_word;
static void (*during)(void);

void mask_rng_on_fault(enum mask_rng_fault fault) {
  board_print("fault ");
  board_print_unsigned((uint32_t)fault);
  board_print("\n");
}

static void start(void) {
  mask_pool_start((const uint8_t *)seed, ring, RING_WORDS);
}

static uint32_t device(void) {
  if (during)
    during();
  return device_word += step;
}

// The reference: ChaCha8 by its definition, but for the constants' addition.
static uint32_t input[16] = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574};
static uint32_t block[16], blocks, left;

static void next_block(void) {
  static const uint8_t turns[4] = {16, 12, 8, 7};
  memcpy(block, input, sizeof block);
  for (unsigned quarter = 0; quarter < 32; ++quarter) {
    uint32_t *x[4];
    for (unsigned row = 0; row < 4; ++row)
      x[row] = &block[4 * row + (quarter + (quarter & 4 ? row : 0)) % 4];
    for (unsigned i = 0; i < 4; ++i) {
      uint32_t *sum = x[i % 2 * 2], *turned = x[3 - i % 2 * 2];
      *sum += *x[i % 2 * 2 + 1];
      *turned ^= *sum;
      *turned = *turned << turns[i] | *turned >> (32 - turns[i]);
    }
  }
  for (unsigned i = 4; i < 16; ++i)
    block[i] += input[i];
  ++input[12];
}

static void next_key(void) {
  uint32_t unread[16];
  memcpy(unread, block, sizeof block);
  next_block();
  memcpy(input + 4, block + 4, 48);
  memcpy(block, unread, sizeof block);
  blocks = 0;
}

static void start_reference(void) {
  memset(input + 4, 0, 48);
  memcpy(input + 4, seed, sizeof seed);
  next_key();
  left = 0;
}

static uint32_t reference(void) {
  if (!left) {
    next_block();
    left = 16;
    if (++blocks == 32)
      next_key();
  }
  return block[16 - left--];
}

static void say(const char *what, int right) {
  board_print(what);
  board_print(right ? ": right\n" : ": wrong\n");
}

static void take_in_pieces(void) {
  for (size_t at = 0, count = 0; at < WORDS; at += count) {
    count = 1 + (count * 13 + at) % 70;
    count = count < WORDS - at ? count : WORDS - at;
    mask_pool_take(words + at, count);
  }
}

// All of the memory that is in use, and more of the stack.
static uint32_t copies(const volatile uint32_t *inverse) {
  extern const volatile uint32_t __data_start[], __bss_end[], __stack_top[];
  uint32_t found = 0;
  for (const volatile uint32_t *at = __data_start; at != __stack_top; ++at) {
    if (at == __bss_end)
      at = (const volatile uint32_t *)((uintptr_t)__stack_top - 2048);
    found += (*at ^ *inverse) == ~0u;
  }
  return found;
}

// Out of line, so that the test itself keeps no copy.
__attribute__((noinline)) static void complement(uint32_t *word) {
  *word = ~*word;
}

static void check_erasure(void) {
  start();
  mask_pool_fill(20);
  mask_pool_take(words, 45);
  mask_pool_fill(1);
  words[45] = ring[20];
  for (int i = 0; i < 46; ++i)
    complement(words + i);
  uint32_t found = 0;
  for (int i = 0; i < 45; ++i)
    found += copies(words + i);
  board_print("copies left: ");
  board_print_unsigned(found);
  board_print(" of the words taken, and ");
  board_print_unsigned(copies(words + 45));
  board_print(" of one in the ring\nafter a wipe: ");
  mask_pool_wipe();
  board_print_unsigned(copies(words + 45) + (uint32_t)mask_pool_level());
  board_print("\n");
}

int main(void) {
#ifdef MISUSE
  MISUSE;
#endif
  start();
#ifdef TIMED
  const uint32_t before = board_cycles();
  for (int i = 0; i < 32; ++i)
    mask_pool_take(words, 180);
  const uint32_t cycles = board_cycles() - before;
  board_print("cycles a word: ");
  board_print_unsigned(cycles / (32 * 180));
  board_print("\n");
  return 0;
#endif
  int right = 1;
  start_reference();
  take_in_pieces();
  for (int i = 0; i < WORDS; ++i)
    right &= words[i] == reference();
  say("in pieces", right);

  // The ring wraps, fills up and runs dry. Each fill replaces the key.
  for (size_t round = 0, level = 0; round < 40; ++round) {
    const size_t most = round * 7 % 45, taken = round * 11 % 31;
    const size_t added = mask_pool_fill(most);
    right &= added == (most < RING_WORDS - level ? most : RING_WORDS - level);
    for (size_t i = 0; i < added; ++i)
      words[100 + level++] = reference();
    if (added)
      next_key();
    right &= mask_pool_level() == level;
    mask_pool_take(words, taken);
    for (size_t i = 0; i < taken; ++i)
      right &= words[i] == (i < level ? words[100 + i] : reference());
    level = taken < level ? level - taken : 0;
    memmove(words + 100, words + 100 + taken, 4 * level);
  }
  say("through the ring", right);

  mask_pool_wipe();
  mask_pool_start_device(device, NULL, 0);
  for (uint32_t i = 0; i < 8; ++i)
    seed[i] = i + 1;
  start_reference();
  take_in_pieces();
  for (uint32_t i = 0; i < WORDS; ++i)
    right &= words[i] == (reference() ^ (i + 9));
  say("with a device", right);

  check_erasure();
  start();
  const uint32_t first = mask_pool_random();
  start();
  say("the same seed again", mask_pool_random() != first);
  return 0;
}
