/* keccak.c - Keccak-f[1600] as FIPS 202 reads. Lane (x, y) is at x + 5y.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#include <maskpass/mask.h>

static const uint64_t round_constants[24] = {
    0x0000000000000001, 0x0000000000008082, 0x800000000000808a,
    0x8000000080008000, 0x000000000000808b, 0x0000000080000001,
    0x8000000080008081, 0x8000000000008009, 0x000000000000008a,
    0x0000000000000088, 0x0000000080008009, 0x000000008000000a,
    0x000000008000808b, 0x800000000000008b, 0x8000000000008089,
    0x8000000000008003, 0x8000000000008002, 0x8000000000000080,
    0x000000000000800a, 0x800000008000000a, 0x8000000080008081,
    0x8000000000008080, 0x0000000080000001, 0x8000000080008008};

static const uint8_t offsets[25] = {0,  1, 62, 28, 27, 36, 44, 6,  55,
                                    20, 3, 10, 43, 25, 39, 41, 45, 15,
                                    21, 8, 18, 2,  61, 56, 14};

static uint64_t rol(uint64_t x, int n) {
  return n ? x << n | x >> (64 - n) : x;
}

static void theta(uint64_t a[25]) {
  uint64_t columns[5] = {0};
  for (int i = 0; i < 25; i++)
    columns[i % 5] ^= a[i];
  for (int i = 0; i < 25; i++)
    a[i] ^= columns[(i + 4) % 5] ^ rol(columns[(i + 1) % 5], 1);
}

static void rho_and_pi(uint64_t to[25], const uint64_t a[25]) {
  for (int x = 0; x < 5; x++)
    for (int y = 0; y < 5; y++)
      to[y + (2 * x + 3 * y) % 5 * 5] = rol(a[x + 5 * y], offsets[x + 5 * y]);
}

static void chi(uint64_t to[5], const uint64_t row[5]) {
  for (int x = 0; x < 5; x++)
    to[x] = row[x] ^ (~row[(x + 1) % 5] & row[(x + 2) % 5]);
}

MASKED void maskpass_keccak_permute(MASK_SECRET uint64_t state[static 25]) {
  uint64_t a[25], b[25];
  for (int i = 0; i < 25; i++)
    a[i] = state[i];
  for (int round = 0; round < 24; round++) {
    theta(a);
    rho_and_pi(b, a);
    for (int row = 0; row < 25; row += 5)
      chi(a + row, b + row);
    a[0] ^= round_constants[round];
  }
  for (int i = 0; i < 25; i++)
    state[i] = a[i];
}
