/* Loads from run-time offsets that may read what was just stored. */
#include <maskpass/mask.h>

MASKED void shuffle(MASK_SECRET uint8_t s[static 32], unsigned n, unsigned k) {
  n &= 15;
  k &= 15;
  __builtin_memmove(s + k, s + n, n);
  for (uint8_t *low = s, *high = s + n + k; low < high; low++, high--) {
    const uint8_t byte = *low;
    *low = *high;
    *high = byte;
  }
  uint64_t word;
  __builtin_memcpy(&word, s + k, 8);
  word = word << (n * 4) ^ word >> (k * 4);
  __builtin_memcpy(s + n, &word, 8);
}
