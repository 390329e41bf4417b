/* round.h - Pyjamask-128's S-box, circulant maps and key schedule constants.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_PYJAMASK_ROUND_H
#define MASKPASS_CIPHERS_PYJAMASK_ROUND_H

#include "../common/words.h"

/* On every column of four words. x[0] holds the most significant bit. */
static inline void pyjamask_sbox(uint32_t x[static 4]) {
  const uint32_t a = x[0] ^ x[3];
  const uint32_t b = x[3] ^ (a & x[1]);
  x[0] = a ^ (x[1] & x[2]);
  const uint32_t c = x[1] ^ (x[2] & b);
  x[3] = x[2] ^ c ^ (x[0] & b);
  x[1] = c ^ x[0];
  x[2] = ~b;
}

/* A circulant map is a sum of 11 to 15 rotations of a word. These chains,
 * found by search, reach the same sums in 5 or 6 XORs: t[0] is the word, each
 * link adds t[i + 1] = t[kept] ^ rotl(t[rotated], amount), and the result is
 * the last t rotated left by `amount`. */
struct pyjamask_circulant {
  uint8_t length, amount;
  struct {
    uint8_t kept, rotated, amount;
  } links[6];
};

/* Those of the four rows, then that of the key schedule. */
static const struct pyjamask_circulant pyjamask_circulants[5] = {
    {6,
     25,
     {{0, 0, 2}, {1, 0, 3}, {1, 0, 15}, {3, 2, 23}, {4, 3, 5}, {5, 4, 8}}},
    {5, 30, {{0, 0, 8}, {1, 0, 16}, {2, 0, 28}, {3, 2, 17}, {4, 3, 19}}},
    {6,
     28,
     {{0, 0, 2}, {1, 0, 5}, {2, 1, 17}, {3, 1, 12}, {4, 2, 24}, {5, 3, 18}}},
    {5, 28, {{0, 0, 3}, {1, 0, 5}, {2, 1, 6}, {3, 2, 16}, {4, 2, 23}}},
    {6,
     24,
     {{0, 0, 4}, {1, 0, 5}, {2, 2, 6}, {3, 1, 8}, {4, 2, 20}, {5, 3, 11}}}};

static inline uint32_t pyjamask_multiply(const struct pyjamask_circulant *map,
                                         uint32_t x) {
  uint32_t t[7] = {x};
  for (int i = 0; i < map->length; ++i)
    t[i + 1] = t[map->links[i].kept] ^
               rotl(t[map->links[i].rotated], map->links[i].amount);
  return rotl(t[map->length], map->amount);
}

/* For key rows 1 to 3. */
static const uint8_t pyjamask_key_rotations[4] = {0, 8, 15, 18};

static inline uint32_t pyjamask_key_constant(int row, uint32_t round) {
  static const uint32_t constants[4] = {0x00000080, 0x00006A00, 0x003F0000,
                                        0x24000000};
  return row == 0 ? constants[0] ^ round : constants[row];
}

#endif
