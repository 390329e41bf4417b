/* words.h - operations on words that several ciphers use.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_WORDS_PRIVATE_H
#define MASKPASS_CIPHERS_WORDS_PRIVATE_H

#include <stdint.h>

/* For helpers that are cheap only once their arguments are constants. */
#define ALWAYS_INLINE static inline __attribute__((always_inline))

static inline uint32_t rotl(uint32_t x, unsigned n) {
  return x << (n & 31) | x >> (-n & 31);
}

static inline uint32_t rotr(uint32_t x, unsigned n) {
  return x >> (n & 31) | x << (-n & 31);
}

/* Rotates each field of `width` bits right by n; width is 2, 4, 8 or 16. */
static inline uint32_t rotr_fields(uint32_t x, unsigned width, unsigned n) {
  const uint32_t ones = 0xFFFFFFFF / ((1U << width) - 1);
  const uint32_t low = ones * ((1U << (width - n)) - 1);
  return (x >> n & low) | (x << (width - n) & ~low);
}

/* Exchanges bits i and i + n for each i in mask. */
static inline uint32_t swap_bits(uint32_t x, uint32_t mask, unsigned n) {
  const uint32_t t = (x ^ x >> n) & mask;
  return x ^ t ^ t << n;
}

/* Exchanges bit i + n of *a with bit i of *b for each i in mask. */
static inline void swap_between(uint32_t *a, uint32_t *b, uint32_t mask,
                                unsigned n) {
  const uint32_t t = (*b ^ *a >> n) & mask;
  *b ^= t;
  *a ^= t << n;
}

/* Moves the first `step` of `count` words to the end. A loop that does this
 * works on the same places in each pass, so its large body is not written out.
 */
ALWAYS_INLINE void rotate_words(uint32_t *words, int count, int step) {
  for (int start = 0; start < step; ++start) {
    const uint32_t first = words[start];
    for (int i = start; i + step < count; i += step)
      words[i] = words[i + step];
    words[count - step + start] = first;
  }
}

static inline uint32_t load_le32(const uint8_t bytes[static 4]) {
  return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 |
         (uint32_t)bytes[3] << 24;
}

static inline void store_le32(uint8_t bytes[static 4], uint32_t x) {
  for (int i = 0; i < 4; ++i)
    bytes[i] = (uint8_t)(x >> 8 * i);
}

static inline uint32_t load_be32(const uint8_t bytes[static 4]) {
  return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 |
         (uint32_t)bytes[2] << 8 | bytes[3];
}

static inline void store_be32(uint8_t bytes[static 4], uint32_t x) {
  for (int i = 0; i < 4; ++i)
    bytes[i] = (uint8_t)(x >> (24 - 8 * i));
}

#endif
