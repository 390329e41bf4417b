/* An entry that needs the address of a constant, a variable and a table. */
#include <maskpass/mask.h>

const uint32_t constants[4] = {3, 5, 7, 11};
uint32_t calls;

MASKED void add_constants(MASK_SECRET uint32_t s[static 5], unsigned first) {
  for (unsigned round = 0; round < 24; round++) {
    uint32_t t[5];
    for (int i = 0; i < 5; i++)
      t[i] = s[i] ^ (~s[(i + 1) % 5] & s[(i + 2) % 5]);
    for (int i = 0; i < 5; i++)
      s[i] = t[i] << (i + 1) | t[i] >> (31 - i);
    const uint32_t computed = ((round * round ^ 0x55) * 5 + round) % 251;
    s[0] ^= constants[(first + round) & 3] ^ computed;
  }
  calls++;
}
