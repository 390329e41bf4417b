/* Ascon-AEAD128 of the block in[16..31] under the nonce in[0..15], bit-interleaved: unions read at three widths, unions passed and returned by value, masked swaps that -O2 turns into multiplies. */
#include <maskpass/mask.h>
#include <stddef.h>
#include <stdint.h>

void *memcpy(void *dst, const void *src, size_t len);

typedef union {
  uint64_t whole;
  uint32_t half[2]; /* even bits, odd bits */
  uint8_t byte[8];
} lane;

static uint32_t swap_bits(uint32_t v, uint32_t mask, int distance) {
  uint32_t t = (v ^ v >> distance) & mask;
  return v ^ (t ^ t << distance);
}

static uint32_t unzip(uint32_t v) {
  v = swap_bits(v, 0x22222222, 1);
  v = swap_bits(v, 0x0c0c0c0c, 2);
  v = swap_bits(v, 0x00f000f0, 4);
  return swap_bits(v, 0x0000ff00, 8);
}

static uint32_t zip(uint32_t v) {
  v = swap_bits(v, 0x0000ff00, 8);
  v = swap_bits(v, 0x00f000f0, 4);
  v = swap_bits(v, 0x0c0c0c0c, 2);
  return swap_bits(v, 0x22222222, 1);
}

static lane interleave(lane v) {
  uint32_t lo = unzip(v.half[0]), hi = unzip(v.half[1]);
  v.half[0] = (lo & 0xffff) | hi << 16;
  v.half[1] = lo >> 16 | (hi & 0xffff0000);
  return v;
}

static lane constant(uint64_t value) {
  lane v;
  v.whole = value;
  return interleave(v);
}

static lane load(const uint8_t *p) {
  lane v;
  memcpy(v.byte, p, 8);
  return interleave(v);
}

static void store(uint8_t *p, lane v) {
  lane r;
  r.half[0] = zip((v.half[0] & 0xffff) | v.half[1] << 16);
  r.half[1] = zip(v.half[0] >> 16 | (v.half[1] & 0xffff0000));
  for (int i = 0; i < 8; i++)
    p[i] = r.byte[i];
}

static uint32_t ror32(uint32_t v, unsigned by) {
  return v >> (by & 31) | v << ((32 - by) & 31);
}

static uint64_t ror(lane v, unsigned by) {
  lane r;
  r.half[0] = ror32(v.half[by & 1], by / 2);
  r.half[1] = ror32(v.half[~by & 1], (by + 1) / 2);
  return r.whole;
}

static void diffuse(lane *v, unsigned first, unsigned second) {
  v->whole ^= ror(*v, first) ^ ror(*v, second);
}

static void permute(lane x[5], unsigned rounds) {
  for (unsigned r = 12 - rounds; r < 12; r++) {
    uint64_t t[5];
    x[2].whole ^= constant((15 - r) << 4 | r).whole;
    x[0].whole ^= x[4].whole;
    x[4].whole ^= x[3].whole;
    x[2].whole ^= x[1].whole;
    for (int i = 0; i < 5; i++)
      t[i] = ~x[(i + 1) % 5].whole & x[(i + 2) % 5].whole;
    for (int i = 0; i < 5; i++)
      x[i].whole ^= t[i];
    x[1].whole ^= x[0].whole;
    x[0].whole ^= x[4].whole;
    x[3].whole ^= x[2].whole;
    x[2].whole = ~x[2].whole;
    diffuse(&x[0], 19, 28);
    diffuse(&x[1], 61, 39);
    diffuse(&x[2], 1, 6);
    diffuse(&x[3], 10, 17);
    diffuse(&x[4], 7, 41);
  }
}

MASKED void kernel(MASK_SECRET uint8_t out[64], MASK_SECRET const uint8_t in[64], MASK_SECRET const uint8_t key[32], unsigned n) {
  const lane k0 = load(key), k1 = load(key + 8);
  lane x[5];
  (void)n;
  x[0] = constant(0x00001000808c0001ull);
  x[1] = k0;
  x[2] = k1;
  x[3] = load(in);
  x[4] = load(in + 8);
  permute(x, 12);
  x[3].whole ^= k0.whole;
  x[4].whole ^= k1.whole;
  x[4].byte[7] ^= 0x80;
  x[0].whole ^= load(in + 16).whole;
  x[1].whole ^= load(in + 24).whole;
  store(out, x[0]);
  store(out + 8, x[1]);
  permute(x, 8);
  x[0].half[0] ^= 1;
  x[2].whole ^= k0.whole;
  x[3].whole ^= k1.whole;
  permute(x, 12);
  x[3].whole ^= k0.whole;
  x[4].whole ^= k1.whole;
  store(out + 16, x[3]);
  store(out + 24, x[4]);
}
