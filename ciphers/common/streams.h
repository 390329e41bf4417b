/* streams.h - what the streaming modes have in common.
 *
 * A block of a context is an array of little-endian words. Data goes in and out
 * in *pieces*: a whole word where the position allows it, and else one byte.
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_STREAMS_H
#define MASKPASS_CIPHERS_STREAMS_H

#include <maskpass/ciphers/modes.h>
#include <maskpass/mask.h>

#include "words.h"

/* Where a context stands. A wiped one has no key, and refuses everything. */
enum phase {
  NO_KEY,
  IDLE,      /* Between messages. */
  ABSORBING, /* A MAC's or a hash's message, or associated data. */
  IN_TEXT,   /* The plaintext or ciphertext. */
  RELEASING, /* The second pass over a ciphertext whose tag was right. */
  SQUEEZING
};

static inline int has_key(uint32_t phase) {
  return phase >= IDLE && phase <= SQUEEZING;
}

/* A buffer may be null only if it is empty. */
static inline int is_missing(const void *buffer, size_t length) {
  return length > 0 && !buffer;
}

static inline void clear_words(uint32_t *words, size_t count) {
  __builtin_memset(words, 0, 4 * count);
}

static inline void copy_words(uint32_t *to, const uint32_t *from,
                              size_t count) {
  for (size_t i = 0; i < count; ++i)
    to[i] = from[i];
}

static inline void load_words(uint32_t *to, const uint8_t *from, size_t count) {
  for (size_t i = 0; i < count; ++i)
    to[i] = load_le32(from + 4 * i);
}

/* Each call does this to the secrets that it reads and leaves in the context,
 * so that no two calls work on the same shares. */
static inline void remask_words(uint32_t *words, size_t count) {
  for (size_t i = 0; i < count; ++i)
    words[i] = mask_refresh(words[i]);
}

static inline uint32_t swap_bytes(uint32_t x) { return __builtin_bswap32(x); }

typedef struct {
  size_t bytes;   /* 1 or 4. */
  unsigned word;  /* Of the block. */
  unsigned shift; /* Within that word. */
} piece;

/* The piece at byte `at` of a block, with `left` bytes to go. */
ALWAYS_INLINE piece piece_at(unsigned at, size_t left) {
  return (piece){at % 4 == 0 && left >= 4 ? 4 : 1, at / 4, at % 4 * 8};
}

/* Gives the piece at its place in a word, with zeros around it. */
ALWAYS_INLINE uint32_t load_piece(const uint8_t *from, piece p) {
  return p.bytes == 4 ? load_le32(from) : (uint32_t)*from << p.shift;
}

ALWAYS_INLINE uint32_t only_piece(uint32_t word, piece p) {
  return word & (p.bytes == 4 ? 0xFFFFFFFF : 0xFFU << p.shift);
}

/* Whether an output leaves the shares. Always a constant. */
enum output { IN_SHARES, REVEALED };

/* Returns what it has revealed, which is nothing of the word but the piece. */
ALWAYS_INLINE uint32_t store_piece(uint8_t *to, uint32_t word, piece p,
                                   enum output output) {
  if (output == REVEALED)
    word = mask_declassify(only_piece(word, p));
  if (p.bytes == 4)
    store_le32(to, word);
  else
    *to = (uint8_t)(word >> p.shift);
  return output == REVEALED ? word : 0;
}

/* Writes the first `length` bytes of the words. */
ALWAYS_INLINE void store_words(uint8_t *to, const uint32_t *words,
                               size_t length, enum output output) {
  for (size_t at = 0; at < length;) {
    const piece p = piece_at((unsigned)at, length - at);
    store_piece(to + at, words[p.word], p, output);
    at += p.bytes;
  }
}

/* Gives zero if the words begin with those bytes. The result is in shares. */
ALWAYS_INLINE uint32_t difference_from(const uint32_t *words,
                                       const uint8_t *bytes, size_t length) {
  uint32_t difference = 0;
  for (size_t at = 0; at < length;) {
    const piece p = piece_at((unsigned)at, length - at);
    difference |= only_piece(words[p.word], p) ^ load_piece(bytes + at, p);
    at += p.bytes;
  }
  return difference;
}

/* Only this answer leaves the shares: the right tag never does. */
static inline int verdict_on(uint32_t difference) {
  return mask_declassify(difference == 0) ? MASKPASS_OK : MASKPASS_BAD_TAG;
}

#endif
