/* prng.c - a ChaCha generator with fast key erasure.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#include "chacha.h"

enum { BLOCKS = 4, STREAM_WORDS = BLOCKS * BLOCK_WORDS };

/* The stream is blocks 0 to 3 under a zero nonce. Its first words become the
 * next key, and the rest is handed out in order and erased. */
static struct {
  uint32_t left, seeded;
  uint32_t input[BLOCK_WORDS], stream[STREAM_WORDS];
} state;

void mask_prng_refill(void) {
  if (!state.seeded)
    mask_rng_fail_(MASK_RNG_FAULT_UNSEEDED);
  state.input[COUNTER_AT] = 0;
  chacha_blocks(state.stream, state.input, BLOCKS);
  move_words(state.input + KEY_AT, state.stream, KEY_WORDS);
  state.left = STREAM_WORDS - KEY_WORDS;
}

void mask_prng_seed(const uint8_t seed[MASK_PRNG_SEED_BYTES]) {
  if (!chacha_mix_seed(state.input, seed))
    mask_rng_fail_(MASK_RNG_FAULT_UNSEEDED);
  state.seeded = 1;
  mask_prng_refill();
}

uint32_t mask_prng_random(void) {
  if (__builtin_expect(state.left == 0, 0))
    mask_prng_refill();
  return pop_word(state.stream + STREAM_WORDS - state.left--);
}

void mask_prng_wipe(void) {
  state.left = state.seeded = 0;
  erase_words(state.input, BLOCK_WORDS);
  erase_words(state.stream, STREAM_WORDS);
}
