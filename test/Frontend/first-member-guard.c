// Where a neighbour must stay public, a write through the first member is checked at run time.
// RUN: %mask_host -O2 %s -o %t && %t && not --crash %t beyond
#include <maskpass/mask.h>

struct sponge {
  struct {
    uint32_t lane[4];
  } state;
  MASK_PUBLIC unsigned at;
};

MASKED void absorb(MASK_SECRET struct sponge s[static 1], uint8_t byte) { ((uint8_t *)&s->state)[s->at++] ^= byte; }
void MASK_ENTRY(absorb)(struct sponge *, size_t, uint8_t);
uint32_t mask_random(void) { return 0x5a5a5a5a; }

int main(int argc, char **argv) {
  struct sponge s[MASK_SHARES] = {{.at = argc > 1 ? 16 : 15}};
  MASK_ENTRY(absorb)(s, sizeof s[0], 7);
  return s[0].at != 16 || s[1].at || (s[0].state.lane[3] ^ s[1].state.lane[3]) != 7u << 24;
}
