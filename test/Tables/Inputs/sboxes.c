// Sixteen S-boxes side by side: those of AES, or with NIBBLES those of PRESENT.
#include "../../../scripts/maskbench/extra/sboxes.h"
#include "../../Frontend/Inputs/kernel.h"

#ifdef NIBBLES
#define substitute present_substitute
enum { BYTES = 8 };
#else
#define substitute aes_substitute
enum { BYTES = 16 };
#endif

MASKED void kernel(MASK_SECRET uint8_t out[static 64], MASK_SECRET const uint8_t in[static 64],
                   MASK_SECRET const uint8_t key[static 32], unsigned n) {
  uint32_t words[BYTES / 4];
  memcpy(words, in, BYTES);
#pragma unroll
  for (int i = 0; i < BYTES / 4; ++i)
    words[i] = substitute(words[i]);
  memcpy(out, words, BYTES);
}
