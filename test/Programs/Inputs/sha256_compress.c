/* SHA-256 compression of the block in under the chaining value key: chains of additions, addition of public constants, choose and majority, big-endian loads, a 16-word ring buffer. */
#include <maskpass/mask.h>
#include <stddef.h>
#include <stdint.h>

#define ROR(v, by) ((v) >> (by) | (v) << (32 - (by)))
#define CHOOSE(x, y, z) (((x) & (y)) | (~(x) & (z)))
#define MAJORITY(x, y, z) (((x) & (y)) ^ ((x) & (z)) ^ ((y) & (z)))

static const uint32_t round_constant[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

static uint32_t next_be32(const uint8_t **cursor) {
  uint32_t v = 0;
  for (int i = 0; i < 4; i++)
    v = v << 8 | *(*cursor)++;
  return v;
}

static void compress(uint32_t chain[8], const uint8_t *block) {
  uint32_t w[16];
  uint32_t a = chain[0], b = chain[1], c = chain[2], d = chain[3];
  uint32_t e = chain[4], f = chain[5], g = chain[6], h = chain[7];
  for (unsigned t = 0; t < 64; t++) {
    uint32_t t1, t2;
    if (t < 16) {
      w[t] = next_be32(&block);
    } else {
      uint32_t p = w[(t - 15) & 15], q = w[(t - 2) & 15];
      w[t & 15] += (ROR(p, 7) ^ ROR(p, 18) ^ p >> 3) + w[(t - 7) & 15] +
                   (ROR(q, 17) ^ ROR(q, 19) ^ q >> 10);
    }
    t1 = h + (ROR(e, 6) ^ ROR(e, 11) ^ ROR(e, 25)) + CHOOSE(e, f, g) + round_constant[t] + w[t & 15];
    t2 = (ROR(a, 2) ^ ROR(a, 13) ^ ROR(a, 22)) + MAJORITY(a, b, c);
    h = g;
    g = f;
    f = e;
    e = d + t1;
    d = c;
    c = b;
    b = a;
    a = t1 + t2;
  }
  chain[0] += a;
  chain[1] += b;
  chain[2] += c;
  chain[3] += d;
  chain[4] += e;
  chain[5] += f;
  chain[6] += g;
  chain[7] += h;
}

MASKED void kernel(MASK_SECRET uint8_t out[64], MASK_SECRET const uint8_t in[64], MASK_SECRET const uint8_t key[32], unsigned n) {
  uint32_t chain[8];
  const uint8_t *cursor = key;
  (void)n;
  for (int i = 0; i < 8; i++)
    chain[i] = next_be32(&cursor);
  compress(chain, in);
  for (int i = 0; i < 8; i++) {
    *out++ = (uint8_t)(chain[i] >> 24);
    *out++ = (uint8_t)(chain[i] >> 16);
    *out++ = (uint8_t)(chain[i] >> 8);
    *out++ = (uint8_t)chain[i];
  }
}
