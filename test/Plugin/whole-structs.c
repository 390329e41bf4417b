// A copy or a wipe of a whole struct keeps its public fields in share 0, though it names none.
// RUN: %mask_host -O2 -DMASK_ORDER=2 %s -o %t && %t
// RUN: %mask_m4 -O0 -DMASK_ORDER=2 -c %s -o %t.o && %firmware %t.o -o %t.elf && mask-sim %t.elf
#include <maskpass/mask.h>

typedef struct sponge sponge_t;
struct sponge {
  uint32_t state[3];
  MASK_PUBLIC uint32_t position;
};

MASKED void absorb(MASK_SECRET sponge_t *s, uint32_t word) { s->state[s->position++] ^= word; }
MASKED void clone(MASK_SECRET sponge_t *to, MASK_SECRET const sponge_t *from) { *to = *from; }
MASKED void wipe(MASK_SECRET struct sponge pair[static 2]) {
  for (size_t i = 0; i < 2 * sizeof *pair; ++i)
    ((volatile char *)pair)[i] = 0;
}
// As long as the struct, and none of it public.
MASKED void copy(MASK_SECRET uint32_t *to, MASK_SECRET const uint32_t *from) { __builtin_memcpy(to, from, 16); }

void MASK_ENTRY(absorb)(sponge_t *, size_t, uint32_t);
void MASK_ENTRY(clone)(sponge_t *, size_t, const sponge_t *, size_t);
void MASK_ENTRY(wipe)(sponge_t *, size_t);

uint32_t mask_random(void) {
  static uint32_t word = 1;
  return word = word * 2654435761u + 1;
}

static sponge_t shares[MASK_SHARES][2];

static int is_at(unsigned which, uint32_t position, uint32_t first) {
  return shares[0][which].position == position && !shares[1][which].position && !shares[2][which].position &&
         shares[1][which].state[0] &&
         (shares[0][which].state[0] ^ shares[1][which].state[0] ^ shares[2][which].state[0]) == first;
}

int main(void) {
  MASK_ENTRY(absorb)(shares[0], sizeof shares[0], 77);
  MASK_ENTRY(clone)(shares[0] + 1, sizeof shares[0], shares[0], sizeof shares[0]);
  if (!is_at(1, 1, 77))
    return 1;
  MASK_ENTRY(wipe)(shares[0], sizeof shares[0]);
  return is_at(0, 0, 0) && is_at(1, 0, 0) ? 0 : 2;
}
