/* SHA3-512 of key || in[0..n-1]: 64-bit lanes, rotate amounts and lane order from public tables, indices modulo 5, shifts by a run-time public amount, run-time length, memset. */
#include <maskpass/mask.h>
#include <stddef.h>
#include <stdint.h>

void *memset(void *dst, int value, size_t len);

#define RATE 72u

static const uint64_t iota[24] = {
    0x0000000000000001ull, 0x0000000000008082ull, 0x800000000000808aull, 0x8000000080008000ull,
    0x000000000000808bull, 0x0000000080000001ull, 0x8000000080008081ull, 0x8000000000008009ull,
    0x000000000000008aull, 0x0000000000000088ull, 0x0000000080008009ull, 0x000000008000000aull,
    0x000000008000808bull, 0x800000000000008bull, 0x8000000000008089ull, 0x8000000000008003ull,
    0x8000000000008002ull, 0x8000000000000080ull, 0x000000000000800aull, 0x800000008000000aull,
    0x8000000080008081ull, 0x8000000000008080ull, 0x0000000080000001ull, 0x8000000080008008ull};

static const uint8_t rho[25] = {
    0, 1, 62, 28, 27,
    36, 44, 6, 55, 20,
    3, 10, 43, 25, 39,
    41, 45, 15, 21, 8,
    18, 2, 61, 56, 14};

static uint64_t rol64(uint64_t v, unsigned by) {
  return v << by | v >> (-by & 63);
}

static void keccak_f1600(uint64_t a[25]) {
  uint64_t parity[5], b[25];
  for (unsigned round = 0; round < 24; round++) {
    for (unsigned x = 0; x < 5; x++)
      parity[x] = a[x] ^ a[x + 5] ^ a[x + 10] ^ a[x + 15] ^ a[x + 20];
    for (unsigned x = 0; x < 5; x++) {
      uint64_t d = parity[(x + 4) % 5] ^ rol64(parity[(x + 1) % 5], 1);
      for (unsigned y = 0; y < 5; y++)
        b[y + 5 * ((2 * x + 3 * y) % 5)] = rol64(a[x + 5 * y] ^ d, rho[x + 5 * y]);
    }
    for (unsigned row = 0; row < 25; row += 5)
      for (unsigned x = 0; x < 5; x++)
        a[row + x] = b[row + x] ^ (~b[row + (x + 1) % 5] & b[row + (x + 2) % 5]);
    a[0] ^= iota[round];
  }
}

static void xor_byte(uint64_t a[25], unsigned at, uint8_t v) {
  a[at >> 3] ^= (uint64_t)v << ((at & 7) * 8);
}

static unsigned absorb(uint64_t a[25], unsigned at, const uint8_t *data, size_t len) {
  for (const uint8_t *end = data + len; data != end; data++) {
    xor_byte(a, at, *data);
    if (++at == RATE) {
      keccak_f1600(a);
      at = 0;
    }
  }
  return at;
}

MASKED void kernel(MASK_SECRET uint8_t out[64], MASK_SECRET const uint8_t in[64], MASK_SECRET const uint8_t key[32], unsigned n) {
  uint64_t a[25];
  unsigned at;
  memset(a, 0, sizeof a);
  at = absorb(a, 0, key, 32);
  at = absorb(a, at, in, n);
  xor_byte(a, at, 0x06);
  xor_byte(a, RATE - 1, 0x80);
  keccak_f1600(a);
  for (unsigned i = 0; i < 64; i++)
    out[i] = (uint8_t)(a[i / 8] >> (8 * (i % 8)));
}
