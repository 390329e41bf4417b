// Draws words in the way that HOW says, then reads them again in `reveal`.
#include "board.h"
#include <maskpass/rng.h>

enum { WORDS = 70 };
static uint32_t words[WORDS], ring[WORDS];
static uint32_t seed[MASK_PRNG_SEED_BYTES / 4];
static void (*interruption)(void);

static uint32_t device(void) {
  void (*pending)(void) = interruption;
  interruption = NULL;
  if (pending)
    pending();
  return board_random();
}

static void take(void) {
  mask_pool_take(words, 5);
  mask_pool_take(words + 5, WORDS - 5);
}

void pool_empty(void) { take(); }

void pool_filled(void) {
  mask_pool_fill(WORDS - 7);
  take();
}

void pool_device(void) {
  mask_pool_start_device(device, ring, WORDS);
  pool_filled();
}

void pool_guest(void) {
  mask_pool_start_device(device, NULL, 0);
  interruption = take;
  mask_pool_random();
}

void pool_random(void) {
  for (int i = 0; i < WORDS; ++i)
    words[i] = mask_pool_random();
}

void prng_random(void) {
  for (int i = 0; i < WORDS; ++i)
    words[i] = mask_prng_random();
}

// The control stores a block as the plain way to write ChaCha does.
void stored_at_once(void) {
  prng_random();
  __asm__ volatile("ldm %0, {r1-r3}\nstm %0, {r1-r3}" ::"r"(words)
                   : "r1", "r2", "r3", "memory");
}

__attribute__((noinline)) void reveal(void) {
  for (int i = 0; i < WORDS; ++i)
    (void)((volatile uint32_t *)words)[i];
}

static void draw_and_reveal(void) {
  HOW();
  reveal();
}

int main(void) {
  for (;;) {
    (void)board_class();
    for (size_t i = 0; i < sizeof seed / sizeof *seed; ++i)
      seed[i] = board_bench_random();
    mask_prng_seed((const uint8_t *)seed);
    mask_pool_start((const uint8_t *)seed, ring, WORDS);
    BOARD_MEASURE(draw_and_reveal);
  }
}
