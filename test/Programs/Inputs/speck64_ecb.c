/* Speck64/128 on n/8 blocks, then the last block deciphered again if room remains: addition and subtraction, words moved by memcpy, results through pointers, in-place blocks. */
#include <maskpass/mask.h>
#include <stddef.h>
#include <stdint.h>

void *memcpy(void *dst, const void *src, size_t len);

enum { ROUNDS = 27 };

static void forward(uint32_t *x, uint32_t *y, uint32_t k) {
  *x = ((*x >> 8 | *x << 24) + *y) ^ k;
  *y = (*y << 3 | *y >> 29) ^ *x;
}

static void backward(uint32_t *x, uint32_t *y, uint32_t k) {
  *y ^= *x;
  *y = *y >> 3 | *y << 29;
  *x = (*x ^ k) - *y;
  *x = *x << 8 | *x >> 24;
}

static void expand(uint32_t rk[ROUNDS], const uint8_t *key) {
  uint32_t w[4];
  memcpy(w, key, sizeof w);
  for (uint32_t i = 0; i < ROUNDS; i++) {
    rk[i] = w[0];
    forward(&w[1 + i % 3], &w[0], i);
  }
}

static void process(uint8_t *dst, const uint8_t *src, const uint32_t *rk, int decipher) {
  uint32_t v[2];
  memcpy(v, src, 8);
  if (decipher) {
    for (int i = ROUNDS - 1; i >= 0; i--)
      backward(&v[1], &v[0], rk[i]);
  } else {
    for (int i = 0; i < ROUNDS; i++)
      forward(&v[1], &v[0], rk[i]);
  }
  memcpy(dst, v, 8);
}

MASKED void kernel(MASK_SECRET uint8_t out[64], MASK_SECRET const uint8_t in[64], MASK_SECRET const uint8_t key[32], unsigned n) {
  uint32_t rk[ROUNDS];
  size_t whole = n & ~7u;
  expand(rk, key);
  memcpy(out, in, whole);
  for (size_t at = 0; at < whole; at += 8)
    process(out + at, out + at, rk, 0);
  if (whole != 0 && whole < 64)
    process(out + whole, out + whole - 8, rk, 1);
}
