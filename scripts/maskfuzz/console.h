/* console.h - output and random words for a driver, on the host or the board.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKFUZZ_CONSOLE_H
#define MASKFUZZ_CONSOLE_H

#include <maskpass/shares.h>

static inline uint32_t next(uint32_t *state) {
  *state = *state * 747796405U + 2891336453U;
  return (*state ^ *state >> 17) * 0x2c1b3c6dU ^ *state >> 23;
}

#ifdef __arm__
#include "board.h"

static inline void print(const char *text) { board_print(text); }
static inline void print_number(uint32_t value) { board_print_unsigned(value); }
static inline void stop(void) { board_exit(0); }
#else
#include <stdio.h>
#include <stdlib.h>

/* Flushed, so that the output shows where a crash came. */
static inline void print(const char *text) {
  fputs(text, stdout);
  fflush(stdout);
}
static inline void print_number(uint32_t value) {
  printf("%u", (unsigned)value);
}
static inline void stop(void) { exit(0); }

uint32_t mask_random(void) {
  static uint32_t state;
  return next(&state);
}
#endif

#endif
