// Each shape of code that gets its words from the pool in another way.
#include <maskpass/mask.h>

static inline uint32_t turn(uint32_t x, int n) { return x << n | x >> (32 - n); }

static inline void chi(uint32_t s[3]) {
  for (int i = 0; i < 3; i++)
    s[i] = turn(s[i] ^ (~s[(i + 1) % 3] & s[(i + 2) % 3]), 7);
}

__attribute__((noinline)) static void helper(uint32_t *a, const uint32_t *b,
                                             uint32_t c, uint32_t d,
                                             uint32_t e) {
  for (int i = 0; i < 3; i++)
    a[i] = (a[i] & turn(b[i] ^ c, 3)) ^ d ^ turn(e, 5);
  chi(a);
}

MASKED void f(MASK_SECRET uint32_t s[static 6], uint32_t n) {
  (void)n;
#if defined(PRODUCT)
  s[0] &= s[1];
#elif defined(FEW_PASSES)
  for (int round = 0; round < 9; round++)
    chi(s);
#elif defined(PRIME_PASSES)
  for (int round = 0; round < 97; round++)
    chi(s);
#elif defined(NESTED)
  for (int round = 0; round < 23; round++) {
    for (int i = 0; i < 11; i++)
      chi(s);
    s[3] &= s[0];
  }
#elif defined(ONE_AFTER_ANOTHER)
  for (int round = 0; round < 41; round++)
    chi(s);
  for (int round = 0; round < 37; round++)
    chi(s + 3);
#elif defined(PUBLIC_LENGTH)
  for (uint32_t round = 0; round < (n & 15); round++)
    chi(s);
#elif defined(BRANCHES)
  for (uint32_t round = 0; round < 32; round++) {
    if (n >> round & 1)
      chi(s);
    else
      s[4] &= s[5] ^ s[0];
    if (round == (n >> 8))
      chi(s + 3);
  }
#elif defined(EARLY_EXIT)
  for (uint32_t round = 0; round < 50; round++) {
    chi(s);
    if (round == n)
      break;
    chi(s + 3);
  }
#elif defined(HELPERS)
  for (uint32_t round = 0; round < 10; round++) {
    helper(s, s + 3, round, n, n + 1);
    helper(s + 3, s, n, round, n + 2);
  }
#endif
}
