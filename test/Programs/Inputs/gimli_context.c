/* Gimli-Hash of key || in[0..n-1] by init/update/final: one struct with secret words and public position fields, cleared by memset, words also addressed as bytes, OR and AND with shifts. */
#include <maskpass/mask.h>
#include <stddef.h>
#include <stdint.h>

void *memcpy(void *dst, const void *src, size_t len);
void *memset(void *dst, int value, size_t len);

#define RATE 16u

typedef struct {
  uint8_t fill;      /* public: bytes of the rate in use */
  uint8_t squeezing; /* public */
  uint32_t word[12]; /* secret */
  size_t total;      /* public: bytes absorbed */
} sponge;

static uint32_t rol(uint32_t v, int by) {
  return v << by | v >> (32 - by);
}

static void exchange(uint32_t *p, uint32_t *q) {
  uint32_t t = *p;
  *p = *q;
  *q = t;
}

static void permute(uint32_t *w) {
  for (uint32_t round = 24; round != 0; round--) {
    for (uint32_t *col = w; col < w + 4; col++) {
      uint32_t x = rol(col[0], 24), y = rol(col[4], 9), z = col[8];
      col[0] = z ^ y ^ (x & y) << 3;
      col[4] = y ^ x ^ (x | z) << 1;
      col[8] = x ^ z << 1 ^ (y & z) << 2;
    }
    if (round % 4 == 0) {
      exchange(w, w + 1);
      exchange(w + 2, w + 3);
      w[0] ^= 0x9e377900u | round;
    } else if (round % 4 == 2) {
      exchange(w, w + 2);
      exchange(w + 1, w + 3);
    }
  }
}

static void sponge_init(sponge *s) {
  memset(s, 0, sizeof *s);
}

static int sponge_update(sponge *s, const void *data, size_t len) {
  const uint8_t *src = data;
  uint8_t *bytes = (uint8_t *)s->word;
  if (s->squeezing)
    return -1;
  s->total += len;
  while (len > 0) {
    size_t room = RATE - s->fill;
    size_t take = len < room ? len : room;
    for (size_t i = 0; i < take; i++)
      bytes[s->fill + i] ^= src[i];
    s->fill = (uint8_t)(s->fill + take);
    src += take;
    len -= take;
    if (s->fill == RATE) {
      permute(s->word);
      s->fill = 0;
    }
  }
  return 0;
}

static void sponge_final(sponge *s, uint8_t *digest) {
  uint8_t *bytes = (uint8_t *)s->word;
  bytes[s->fill] ^= 0x01;
  bytes[47] ^= 0x01;
  s->squeezing = 1;
  for (size_t at = 0; at < 32; at += RATE) {
    permute(s->word);
    memcpy(digest + at, bytes, RATE);
  }
}

MASKED void kernel(MASK_SECRET uint8_t out[64], MASK_SECRET const uint8_t in[64], MASK_SECRET const uint8_t key[32], unsigned n) {
  sponge s;
  sponge_init(&s);
  if (sponge_update(&s, key, 32) || sponge_update(&s, in, n / 2) ||
      sponge_update(&s, in + n / 2, n - n / 2))
    return;
  if (s.total == 32u + n)
    sponge_final(&s, out);
}
