// No field here is public, though llvm-link merges this struct with that of a.c.
#include <maskpass/mask.h>
#include <stddef.h>
#include <stdint.h>

struct key {
  uint32_t first;
  uint32_t rest[3];
};
MASKED void kernel(MASK_SECRET uint8_t *out, MASK_SECRET const uint8_t *in, MASK_SECRET const uint8_t *key, unsigned n) {
  const struct key *k = (const struct key *)key;
  for (int i = 0; i < 4; i++)
    out[i] = in[i] ^ k->first >> 8 * i ^ k->rest[0];
}
