/* present-table.c - PRESENT-80 with its S-box as a table.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#include "sboxes.h"

#include <maskpass/mask.h>

static uint64_t load(const uint8_t bytes[8]) {
  uint64_t x = 0;
  for (int i = 0; i < 8; i++)
    x = x << 8 | bytes[i];
  return x;
}

/* Exchanges the bits in `mask` with those `by` places higher. */
static uint64_t exchange(uint64_t x, uint64_t mask, int by) {
  const uint64_t difference = (x ^ x >> by) & mask;
  return x ^ difference ^ difference << by;
}

/* Bit 4i + j goes to 16j + i: the six bits of its position rotate by two. */
static uint64_t permute(uint64_t x) {
  x = exchange(x, 0x0a0a0a0a0a0a0a0a, 3);
  x = exchange(x, 0x00cc00cc00cc00cc, 6);
  x = exchange(x, 0x0000f0f00000f0f0, 12);
  return exchange(x, 0x00000000ff00ff00, 24);
}

MASKED void present_table_expand_key(MASK_SECRET uint64_t keys[static 32],
                                     MASK_SECRET const uint8_t key[static 10]) {
  uint64_t high = load(key), low = key[8] << 8 | key[9];
  for (uint64_t round = 1; round < 32; round++) {
    keys[round - 1] = high;
    const uint64_t turned = high << 61 | low << 45 | high >> 19;
    low = (high >> 3 ^ round << 15) & 0xffff;
    high = (uint64_t)present_sbox[turned >> 60] << 60 | turned << 4 >> 4;
    high ^= round >> 1;
  }
  keys[31] = high;
}

MASKED void present_table_encrypt(MASK_SECRET uint8_t block[static 8],
                                  MASK_SECRET const uint64_t keys[static 32]) {
  uint64_t x = load(block);
  for (int round = 0; round < 31; round++) {
    x ^= keys[round];
    x = permute((uint64_t)present_substitute(x >> 32) << 32 |
                present_substitute(x));
  }
  x ^= keys[31];
  for (int i = 0; i < 8; i++)
    block[i] = x >> (56 - 8 * i);
}
