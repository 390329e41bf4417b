/* PRESENT-80 encryption of in[0..7]: 16-entry S-box at secret nibbles of a 64-bit word, bit-by-bit permutation, an 80-bit key register split over 64 and 16 bits. */
#include <maskpass/mask.h>
#include <stddef.h>
#include <stdint.h>

static const uint8_t sbox[16] = {
    0xc, 0x5, 0x6, 0xb, 0x9, 0x0, 0xa, 0xd, 0x3, 0xe, 0xf, 0x8, 0x4, 0x7, 0x1, 0x2};

static uint64_t load_be64(const uint8_t *p) {
  uint64_t v = 0;
  for (int i = 0; i < 8; i++)
    v |= (uint64_t)p[i] << (56 - 8 * i);
  return v;
}

static uint64_t substitute(uint64_t v) {
  uint64_t r = 0;
  for (unsigned at = 0; at < 64; at += 4)
    r |= (uint64_t)sbox[(v >> at) & 0xf] << at;
  return r;
}

static uint64_t permute(uint64_t v) {
  uint64_t r = 0;
  for (unsigned bit = 0; bit < 64; bit++)
    r |= ((v >> bit) & 1) << (bit / 4 + 16 * (bit % 4));
  return r;
}

MASKED void kernel(MASK_SECRET uint8_t out[64], MASK_SECRET const uint8_t in[64], MASK_SECRET const uint8_t key[32], unsigned n) {
  uint64_t block = load_be64(in);
  uint64_t high = load_be64(key);
  uint16_t low = (uint16_t)(key[8] * 256 + key[9]);
  (void)n;
  for (unsigned round = 1; round <= 31; round++) {
    uint64_t old = high;
    block = permute(substitute(block ^ high));
    high = old << 61 | (uint64_t)low << 45 | old >> 19;
    low = (uint16_t)(old >> 3);
    high = (high & 0x0fffffffffffffffull) | (uint64_t)sbox[high >> 60] << 60;
    high ^= round >> 1;
    low ^= (uint16_t)(round << 15);
  }
  block ^= high;
  for (int i = 7; i >= 0; i--, block >>= 8)
    out[i] = (uint8_t)block;
}
