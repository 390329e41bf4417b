/* aes_core.h - AES-128 and AES-256 encryption (FIPS 197) for the modes.
 *
 * Two blocks are the eight planes of aes-2/planes.h. One block, or a round key,
 * is four *pairs*: word i has plane 2i in its even bits and plane 2i + 1 in its
 * odd bits. That halves the key, and the linear work on a single block.
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#ifndef MASKPASS_CIPHERS_AES_CORE_H
#define MASKPASS_CIPHERS_AES_CORE_H

#include <maskpass/ciphers/modes.h>

#include "../aes-2/planes.h"
#include "streams.h"

#define AES_EVEN 0x55555555U

/* Turns four columns into four pairs, and back. */
ALWAYS_INLINE void aes_transpose_pairs(uint32_t w[static 4]) {
  swap_between(&w[0], &w[1], 0x33333333, 2);
  swap_between(&w[2], &w[3], 0x33333333, 2);
  swap_between(&w[0], &w[2], 0x0F0F0F0F, 4);
  swap_between(&w[1], &w[3], 0x0F0F0F0F, 4);
}

/* Applies `step`, which works on planes, to the cells of pairs at `cells`. */
ALWAYS_INLINE void aes_on_planes(void (*step)(uint32_t *),
                                 uint32_t pairs[static 4], uint32_t cells) {
  uint32_t planes[8];
  for (int i = 0; i < 8; ++i)
    planes[i] = pairs[i / 2] >> i % 2 & cells;
  step(planes);
  for (int i = 0; i < 4; ++i)
    pairs[i] = (planes[2 * i] & cells) | (planes[2 * i + 1] & cells) << 1;
}

static inline int aes_is_key_length(size_t length) {
  return length == 16 || length == 32;
}

/* Any contents give a count with which the round keys stay in bounds. */
static inline unsigned aes_rounds(const maskpass_aes_key *key) {
  return key->bytes == 32 ? 14 : 10;
}

static inline void aes_expand_key(maskpass_aes_key *key, const uint8_t *bytes,
                                  size_t length) {
  const int is_long = length == 32;
  /* The next round key comes from these two, which are one for a short key. */
  uint32_t older[4] = {0}, newer[4] = {0};
  key->bytes = (uint32_t)length;
  for (unsigned round = 0; round <= (is_long ? 14 : 10); ++round) {
    uint32_t next[4];
    if (16 * round < length) {
      load_words(next, bytes + 16 * round, 4);
      aes_transpose_pairs(next);
    } else {
      const int rotates = !is_long || round % 2 == 0;
      const uint32_t constant =
          rotates ? aes_constants[(round >> is_long) - 1] : 0;
      for (int i = 0; i < 4; ++i) /* The last column, perhaps a row higher. */
        next[i] = rotr(newer[i], rotates ? 14 : 6);
      aes_on_planes(aes_sbox, next, 0x01010101);
      for (int i = 0; i < 4; ++i) {
        next[i] ^= older[i] ^ (constant >> 2 * i & 3);
        /* Each column takes in all those before it. */
        next[i] ^= next[i] << 2 & 0xFCFCFCFC;
        next[i] ^= next[i] << 4 & 0xF0F0F0F0;
      }
    }
    for (int i = 0; i < 4; ++i) {
      older[i] = is_long ? newer[i] : next[i];
      newer[i] = next[i];
      key->round_keys[4 * round + i] = aes2_shift_rows(next[i], -round % 4);
    }
  }
}

static inline void aes_remask_key(maskpass_aes_key *key) {
  remask_words(key->round_keys, 4 * aes_rounds(key) + 4);
}

ALWAYS_INLINE void aes_mix_pairs(uint32_t s[static 4], unsigned lag) {
  uint32_t sum[4];
  for (int i = 0; i < 4; ++i) {
    const uint32_t below = aes2_neighbour(s[i], 1, lag);
    sum[i] = s[i] ^ below;
    s[i] = below ^ aes2_neighbour(sum[i], 2, 2 * lag % 4);
  }
  aes_on_planes(aes_times_two, sum, AES_EVEN);
  for (int i = 0; i < 4; ++i)
    s[i] ^= sum[i];
}

/* With a constant lag, the masks and rotations are constants too. */
ALWAYS_INLINE void aes_mix(void (*mix)(uint32_t *, unsigned), uint32_t *s,
                           unsigned round) {
  if (round % 4 == 1)
    mix(s, 1);
  else if (round % 4 == 2)
    mix(s, 2);
  else if (round % 4 == 3)
    mix(s, 3);
  else
    mix(s, 0);
}

/* Encrypts four little-endian words in place. */
static inline void aes_encrypt_one(uint32_t block[static 4],
                                   const maskpass_aes_key *key) {
  const unsigned rounds = aes_rounds(key);
  uint32_t s[4];
  copy_words(s, block, 4);
  aes_transpose_pairs(s);
  for (unsigned round = 0;; ++round) {
    for (int i = 0; i < 4; ++i)
      s[i] ^= key->round_keys[4 * round + i];
    if (round == rounds)
      break;
    aes_on_planes(aes_sbox, s, AES_EVEN);
    if (round + 1 != rounds)
      aes_mix(aes_mix_pairs, s, round + 1);
  }
  aes_transpose_pairs(s);
  /* After 10 rounds or 14, rows 1 and 3 lag by two columns. */
  for (int i = 0; i < 2; ++i)
    swap_between(&s[i], &s[i + 2], 0xFF00FF00, 0);
  copy_words(block, s, 4);
}

/* The same for two blocks, at far less than twice the cost. */
static inline void aes_encrypt_two(uint32_t blocks[static 8],
                                   const maskpass_aes_key *key) {
  const unsigned rounds = aes_rounds(key);
  uint32_t s[8];
  for (int i = 0; i < 8; ++i)
    s[i] = blocks[4 * (i % 2) + i / 2];
  aes2_transpose(s);
  for (unsigned round = 0;; ++round) {
    for (int i = 0; i < 4; ++i) {
      const uint32_t pair = key->round_keys[4 * round + i];
      const uint32_t even = pair & AES_EVEN, odd = pair & ~AES_EVEN;
      s[2 * i] ^= even ^ even << 1;
      s[2 * i + 1] ^= odd ^ odd >> 1;
    }
    if (round == rounds)
      break;
    aes_sbox(s);
    if (round + 1 != rounds)
      aes_mix(aes2_mix_columns, s, round + 1);
  }
  aes2_transpose(s);
  for (int i = 0; i < 4; ++i)
    swap_between(&s[i], &s[i + 4], 0xFF00FF00, 0);
  for (int i = 0; i < 8; ++i)
    blocks[4 * (i % 2) + i / 2] = s[i];
}

#endif
