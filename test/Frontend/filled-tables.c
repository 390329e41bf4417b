// A table that is filled with constants at run time becomes a circuit, and is right whichever calls
// came before: here the length says which.
// RUN: %compare %s %t host:-O0:1 host:-O2:2
// RUN: %mask_m4 -O2 -gline-tables-only -Rpass-analysis=mask -S %s -o %t.s 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not='a secret index'
#include "Inputs/kernel.h"

static uint8_t on_first_use[16], elsewhere[16], by_argument[16], wiped[16];
static uint8_t patched[16] = {9, 8, 7, 6, 5, 4, 3, 2, 1};
static uint8_t by_input[16], by_halves[16], growing[16], half_way[16], leaked[16];
static uint8_t *volatile handle;
static int ready;

static void powers(uint8_t *table, unsigned modulus) {
  uint8_t power[16];
  for (unsigned i = 0, x = 1; i < 16; i++, x = x << 1 ^ (x & 8 ? modulus : 0))
    power[i] = (uint8_t)x;
  for (unsigned i = 0; i < 16; i++)
    table[i] = power[7 * i % 15];
}

static void set_up(void) { powers(elsewhere, 0x19); }

static void fill(unsigned factor) {
  for (unsigned i = 0; i < 16; i++)
    by_argument[i] |= (uint8_t)(i * i * factor);
}

static void half(unsigned from) {
  for (unsigned i = from; i < from + 8; i++)
    by_halves[i] = (uint8_t)(i * i);
}

static void change(unsigned n) {
  if (n == 5)
    set_up();
  if (n % 9 == 7)
    fill(5);
  if (n % 5 == 2)
    powers(wiped, 0x13);
  if (n % 7 == 3)
    memset(wiped, 0, sizeof wiped);
  if (n == 11)
    patched[3] = 77;
  if (n == 12)
    half(0);
  if (n == 20)
    half(8);
  by_input[n & 15] = (uint8_t)n;
  growing[2] += 3;
  handle = leaked;
  handle[n & 15] = (uint8_t)n;
}

KERNEL {
  if (!ready) {
    for (unsigned i = 0; i < 16; i++)
      on_first_use[i] = (uint8_t)(i * i * i + 1);
    ready = 1;
  }
  change(n);
  out[0] = on_first_use[in[0] & 15];
  out[1] = elsewhere[in[1] & 15];
  out[2] = by_argument[in[2] & 15];
  out[3] = wiped[in[3] & 15];
  out[4] = patched[in[4] & 3];
  // CHECK: a secret index reads all 16 entries of 'by_input'
  out[5] = by_input[in[5] & 15];
  // CHECK: a secret index reads all 16 entries of 'by_halves'
  out[6] = by_halves[in[6] & 15];
  // CHECK: a secret index reads all 4 entries of 'growing'
  out[7] = growing[in[7] & 3];
  // CHECK: a secret index reads all 16 entries of 'leaked'
  out[8] = leaked[in[8] & 15];
  // CHECK: a secret index reads all 16 entries of 'half_way'
  memset(half_way, 1, sizeof half_way);
  out[9] = half_way[in[9] & 15];
  memset(half_way, 2, sizeof half_way);
}
