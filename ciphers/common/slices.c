/* slices.c - from blocks to slices and back, on shares.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#include <maskpass/mask.h>

#include "lanes.h"
#include "words.h"

static void transpose(uint32_t x[static 32]) {
  uint32_t mask = 0x0000FFFF;
  for (unsigned n = 16; n > 0; n /= 2, mask ^= mask << n)
    for (unsigned i = 0; i < 32; i = (i + n + 1) & ~n)
      swap_between(&x[i], &x[i + n], mask, n);
}

/* Reading a word as big-endian moves its bit k to k ^ 24. */
enum { LITTLE = 0, BIG = 24 };

static void to_slices(slice *slices, const uint8_t *blocks, size_t words,
                      unsigned order) {
  for (size_t w = 0; w < words; ++w) {
    uint32_t x[32] = {0};
    for (size_t lane = 0; lane < MASKPASS_LANES; ++lane)
      x[lane] = load_le32(blocks + 4 * (lane * words + w));
    transpose(x);
    for (unsigned k = 0; k < 32; ++k)
      slices[32 * w + (k ^ order)] = (slice)x[k];
  }
}

static void to_blocks(uint8_t *blocks, const slice *slices, size_t words,
                      unsigned order) {
  for (size_t w = 0; w < words; ++w) {
    uint32_t x[32];
    for (unsigned k = 0; k < 32; ++k)
      x[k] = slices[32 * w + (k ^ order)];
    transpose(x);
    for (size_t lane = 0; lane < MASKPASS_LANES; ++lane)
      store_le32(blocks + 4 * (lane * words + w), x[lane]);
  }
}

/* These have no drop-in, so the header declares only their entries. */
#pragma GCC diagnostic ignored "-Wmissing-prototypes"

MASKED void maskpass_slice_le(MASK_SECRET slice *slices,
                              MASK_SECRET const uint8_t *blocks, size_t words) {
  to_slices(slices, blocks, words, LITTLE);
}

MASKED void maskpass_slice_be(MASK_SECRET slice *slices,
                              MASK_SECRET const uint8_t *blocks, size_t words) {
  to_slices(slices, blocks, words, BIG);
}

MASKED void maskpass_unslice_le(MASK_SECRET uint8_t *blocks,
                                MASK_SECRET const slice *slices, size_t words) {
  to_blocks(blocks, slices, words, LITTLE);
}

MASKED void maskpass_unslice_be(MASK_SECRET uint8_t *blocks,
                                MASK_SECRET const slice *slices, size_t words) {
  to_blocks(blocks, slices, words, BIG);
}
