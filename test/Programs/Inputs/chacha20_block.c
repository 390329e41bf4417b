/* ChaCha20 block (RFC 8439), counter and nonce in in[0..15]: 32-bit additions, rotates, bytes assembled into words, public constants in a secret array, wipe through volatile. */
#include <maskpass/mask.h>
#include <stddef.h>
#include <stdint.h>

static uint32_t get32(const uint8_t *p) {
  return (uint32_t)p[0] | (uint32_t)p[1] << 8 | (uint32_t)p[2] << 16 | (uint32_t)p[3] << 24;
}

static void put32(uint8_t *p, uint32_t v) {
  p[0] = v & 0xff;
  p[1] = (v >> 8) & 0xff;
  p[2] = (v >> 16) & 0xff;
  p[3] = (v >> 24) & 0xff;
}

static uint32_t rol(uint32_t v, unsigned by) {
  return (v << by) ^ (v >> (32 - by));
}

static void quarter(uint32_t *x, int a, int b, int c, int d) {
  x[a] += x[b];
  x[d] = rol(x[d] ^ x[a], 16);
  x[c] += x[d];
  x[b] = rol(x[b] ^ x[c], 12);
  x[a] += x[b];
  x[d] = rol(x[d] ^ x[a], 8);
  x[c] += x[d];
  x[b] = rol(x[b] ^ x[c], 7);
}

static void erase(void *buf, size_t len) {
  volatile uint8_t *p = buf;
  while (len--)
    *p++ = 0;
}

MASKED void kernel(MASK_SECRET uint8_t out[64], MASK_SECRET const uint8_t in[64], MASK_SECRET const uint8_t key[32], unsigned n) {
  static const uint8_t sigma[] = "expand 32-byte k";
  uint32_t start[16], x[16];
  (void)n;
  for (int i = 0; i < 4; i++) {
    start[i] = get32(sigma + 4 * i);
    start[12 + i] = get32(in + 4 * i);
  }
  for (int i = 0; i < 8; i++)
    start[4 + i] = get32(key + 4 * i);
  for (int i = 0; i < 16; i++)
    x[i] = start[i];
  for (int left = 20; left > 0; left -= 2) {
    quarter(x, 0, 4, 8, 12);
    quarter(x, 1, 5, 9, 13);
    quarter(x, 2, 6, 10, 14);
    quarter(x, 3, 7, 11, 15);
    quarter(x, 0, 5, 10, 15);
    quarter(x, 1, 6, 11, 12);
    quarter(x, 2, 7, 8, 13);
    quarter(x, 3, 4, 9, 14);
  }
  for (int i = 0; i < 16; i++)
    put32(out + 4 * i, x[i] + start[i]);
  erase(x, sizeof x);
  erase(start, sizeof start);
}
