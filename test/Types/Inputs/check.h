// For programs that check themselves, on the host or on the board. The exit status is the line.
#include <maskpass/mask.h>

#define CHECK(condition) \
  if (!(condition))      \
  return __LINE__ % 255 + 1

#ifdef __cplusplus
#define C_LINKAGE extern "C"
#else
#define C_LINKAGE extern
#endif

#if __STDC_HOSTED__
uint32_t mask_random(void) {
  static uint32_t state = 1;
  return state = state * 747796405u + 2891336453u;
}
#endif

// Whether these bytes of share 0 are zero in every other share, as a public field is.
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

// Of a word in shares[0].
#define PUBLIC_IS(shares, word, value) (is_public(&(word), sizeof(shares)[0], sizeof(word)) && (word) == (value))
#define SECRET_IS(shares, word, value) (!is_public(&(word), sizeof(shares)[0], 4) && word_at(&(word), sizeof(shares)[0]) == (value))
