/* aes-table.c - AES-128 with its S-box as a table. A word is a column.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#include "sboxes.h"

#include <maskpass/mask.h>

static uint32_t ror(uint32_t x, int n) { return x >> n | x << (32 - n); }

/* Doubles each byte in GF(256). */
static uint32_t twice(uint32_t x) {
  const uint32_t top = x >> 7 & 0x01010101;
  return (x & 0x7f7f7f7f) << 1 ^ top << 4 ^ top << 3 ^ top << 1 ^ top;
}

static void substitute_and_shift(uint32_t s[4]) {
  uint32_t t[4];
  for (int i = 0; i < 4; i++)
    t[i] = aes_substitute(s[i]);
  for (int i = 0; i < 4; i++)
    s[i] = (t[i] & 0xff) | (t[(i + 1) % 4] & 0xff00) |
           (t[(i + 2) % 4] & 0xff0000) | (t[(i + 3) % 4] & 0xff000000);
}

static uint32_t mix(uint32_t column) {
  const uint32_t next = ror(column, 8), pairs = column ^ next;
  return twice(pairs) ^ next ^ ror(pairs, 16);
}

MASKED void aes_table_expand_key(MASK_SECRET uint32_t w[static 44],
                                 MASK_SECRET const uint32_t key[static 4]) {
  uint32_t k[4] = {key[0], key[1], key[2], key[3]}, constant = 1;
  for (int i = 0; i < 4; i++)
    w[i] = k[i];
  for (int round = 1; round <= 10; round++) {
    uint32_t last = aes_substitute(ror(k[3], 8)) ^ constant;
    for (int i = 0; i < 4; i++)
      w[4 * round + i] = last = k[i] ^= last;
    constant = twice(constant);
  }
}

MASKED void aes_table_encrypt(MASK_SECRET uint32_t block[static 4],
                              MASK_SECRET const uint32_t w[static 44]) {
  uint32_t s[4];
  for (int i = 0; i < 4; i++)
    s[i] = block[i] ^ w[i];
  for (int round = 1; round < 10; round++) {
    substitute_and_shift(s);
    for (int i = 0; i < 4; i++)
      s[i] = mix(s[i]) ^ w[4 * round + i];
  }
  substitute_and_shift(s);
  for (int i = 0; i < 4; i++)
    block[i] = s[i] ^ w[40 + i];
}
