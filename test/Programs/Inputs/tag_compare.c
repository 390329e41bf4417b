/* Constant-time comparison of the first n%17 bytes of in and key, three ways: OR accumulation, signed (x-1)>>8, == on a secret, 0-x masks, masked select, and a branch on the declassified verdict. */
#include <maskpass/mask.h>
#include <stddef.h>
#include <stdint.h>

void *memset(void *dst, int value, size_t len);

static uint8_t difference(const uint8_t *a, const uint8_t *b, size_t len) {
  uint8_t acc = 0;
  while (len--)
    acc |= *a++ ^ *b++;
  return acc;
}

/* -1 when diff is zero, else 0 */
static int all_ones_if_zero(int diff) {
  return (diff - 1) >> 8;
}

/* 1 when diff is not zero, else 0 */
static uint32_t nonzero(uint32_t diff) {
  return (diff | (0u - diff)) >> 31;
}

static void pick(uint8_t *dst, const uint8_t *if_clear, const uint8_t *if_set, size_t len, uint32_t bit) {
  uint8_t mask = (uint8_t)(0u - bit);
  for (size_t i = 0; i < len; i++)
    dst[i] = (uint8_t)((if_clear[i] & ~mask) | (if_set[i] & mask));
}

MASKED void kernel(MASK_SECRET uint8_t out[64], MASK_SECRET const uint8_t in[64], MASK_SECRET const uint8_t key[32], unsigned n) {
  uint8_t diff = difference(in, key, n % 17);
  int keep = all_ones_if_zero(diff);
  int accepted;
  for (int i = 0; i < 16; i++)
    out[i] = (uint8_t)(in[16 + i] & keep);
  pick(out + 16, in + 32, key + 16, 16, nonzero(diff));
  accepted = mask_declassify(diff == 0);
  if (accepted) {
    for (int i = 0; i < 16; i++)
      out[32 + i] = in[48 + i] ^ key[16 + i];
  } else {
    memset(out + 32, 0, 16);
  }
  out[48] = (uint8_t)accepted;
}
