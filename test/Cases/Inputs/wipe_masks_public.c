// A byte-wise wipe through a pointer typedef leaves the public field in share 0.
#include <maskpass/mask.h>
#include <stddef.h>
#include <stdint.h>
void *memcpy(void *, const void *, size_t), *memmove(void *, const void *, size_t), *memset(void *, int, size_t);

struct sponge {
  MASK_PUBLIC uint32_t position;
  uint8_t state[16];
};
typedef struct sponge *sponge_t;
MASKED void absorb(MASK_SECRET sponge_t s, uint8_t d) { s->state[s->position++ & 15] ^= d; }
MASKED void init(MASK_SECRET sponge_t s) {
  volatile uint8_t *p = (volatile uint8_t *)s;
  for (size_t i = 0; i < sizeof *s; i++)
    p[i] = 0;
}
#ifdef MASK_DISABLE
void test(uint8_t *b) {
  struct sponge s = {0};
  init(&s);
  absorb(&s, b[40]);
  absorb(&s, b[41]);
  memcpy(b, &s, sizeof s);
}
#else
void MASK_ENTRY(init)(void *, size_t), MASK_ENTRY(absorb)(void *, size_t, uint8_t);
void test(uint8_t *b) {
  uint32_t s[MASK_SHARES][5] = {0};
  MASK_ENTRY(init)(s, 20);
  MASK_ENTRY(absorb)(s, 20, b[40]);
  MASK_ENTRY(absorb)(s, 20, b[41]);
  mask_unshare(b, s, 20, 20);
}
#endif
