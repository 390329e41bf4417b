/* Has a public field. b.c has an unrelated struct of the same shape. */
#include <maskpass/mask.h>
#include <stddef.h>
#include <stdint.h>

struct counter {
  MASK_PUBLIC uint32_t blocks;
  uint32_t nonce[3];
};
MASKED void next(MASK_SECRET struct counter *c) { c->nonce[c->blocks++ % 3] ^= 1; }
