// For the half of a test that calls the entries.
#include <maskpass/shares.h>

#define CHECK(condition) \
  if (!(condition))      \
  return __LINE__ % 255 + 1

// An array with one element for each share, as two arguments.
#define SHARES(x) (x), sizeof(x)[0]
#define SECRET void *, size_t

#if __STDC_HOSTED__
uint32_t mask_random(void) {
  static uint32_t state = 1;
  state = state * 747796405u + 2891336453u;
  return state ^ state >> 15;
}
#endif

// Whether these bytes of share 0 are zero in every other share.
static inline int is_public(const void *at, size_t stride, size_t size) {
  uint8_t others = 0;
  for (size_t share = 1; share < MASK_SHARES; share++)
    for (size_t i = 0; i < size; i++)
      others |= ((const uint8_t *)at)[share * stride + i];
  return !others;
}

static inline uint32_t word_at(const void *at, size_t stride) {
  uint32_t value;
  mask_unshare(&value, at, stride, sizeof value);
  return value;
}

// Of a part of shares[0].
#define PUBLIC_IS(shares, part, value) (is_public(&(part), sizeof(shares)[0], sizeof(part)) && (part) == (value))
#define SECRET_IS(shares, word, value) (!is_public(&(word), sizeof(shares)[0], 4) && word_at(&(word), sizeof(shares)[0]) == (value))
