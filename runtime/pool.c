/* pool.c - random words for MASK_RNG_POOL, to any task or interrupt handler.
 *
 * Words go from the source, through a ring if there is time to fill one, into
 * memory that only the taker knows. The source and the ring's far end each
 * have a lock, and nobody ever waits for one:
 *
 *   the ring is empty, or being taken from   draw from the source
 *   the source is being drawn from too       be a guest: copy its key, and run
 *                                            ChaCha under a nonce of one's own
 *
 * The counter and the nonce are as secret as the key. With public ones, a word
 * of ChaCha's last round would relate two masks.
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#define CHACHA_ADDS_CONSTANTS 0
#include "atomic.h"
#include "chacha.h"

enum { BLOCKS_PER_KEY = 32 };
enum { STOPPED, RUNNING, STARTING, WIPING };
#define MOST_RING_WORDS 0x40000000u

struct key {
  uint32_t input[BLOCK_WORDS];
  /* How many nonces, after the source's own, have gone to guests. */
  uint32_t guests;
};

static struct {
  uint32_t phase, source_lock, ring_lock;
  /* The ring's ends count to twice its capacity, so that full is not empty. */
  uint32_t filled, taken, capacity;
  uint32_t *ring;
  uint32_t (*device)(void);
  /* The key is keys[epoch % 2]. The next is made in the other. */
  uint32_t epoch, blocks_used, spare_words;
  struct key keys[2];
  /* The end of the last block. */
  uint32_t spare[BLOCK_WORDS];
} pool;

static inline size_t least(size_t a, size_t b) { return a < b ? a : b; }

static inline int try_lock(uint32_t *lock) { return replace(lock, 0, 1); }

static inline int is_running(void) {
  return load_acquire(&pool.phase) == RUNNING;
}

/* mask_pool_wipe waits for nobody, so words count only if it has not run. */
static inline void unlock(uint32_t *lock) {
  fence();
  const int running = is_running();
  store_release(lock, 0);
  if (!running)
    mask_rng_fail_(MASK_RNG_FAULT_UNSEEDED);
}

/* The source. These need its lock. */

static inline uint32_t *source_input(void) {
  return pool.keys[pool.epoch % 2].input;
}

static void replace_key(void) {
  uint32_t *old = source_input();
  struct key *next = &pool.keys[(pool.epoch + 1) % 2];
  chacha_blocks(next->input, old, 1);
  chacha_set_constants(next->input);
  store_release(&next->guests, 0);
  store_release(&pool.epoch, pool.epoch + 1);
  fence();
  erase_words(old, BLOCK_WORDS);
  pool.blocks_used = 0;
}

static void generate(uint32_t *to, size_t blocks) {
  while (blocks) {
    const size_t run = least(blocks, BLOCKS_PER_KEY - pool.blocks_used);
    chacha_blocks(to, source_input(), run);
    to += run * BLOCK_WORDS;
    blocks -= run;
    pool.blocks_used += (uint32_t)run;
    if (pool.blocks_used == BLOCKS_PER_KEY)
      replace_key();
  }
}

static inline void draw_spare(uint32_t *to, size_t count) {
  move_words(to, pool.spare + BLOCK_WORDS - pool.spare_words, count);
  pool.spare_words -= (uint32_t)count;
}

static void draw(uint32_t *to, size_t count) {
  const size_t first = least(count, pool.spare_words);
  const size_t last = (count - first) % BLOCK_WORDS;
  if (first)
    draw_spare(to, first);
  if (count - first >= BLOCK_WORDS)
    generate(to + first, (count - first) / BLOCK_WORDS);
  if (last) {
    generate(pool.spare, 1);
    pool.spare_words = BLOCK_WORDS;
    draw_spare(to + count - last, last);
  }
  if (pool.device)
    for (size_t i = 0; i < count; ++i)
      stir_word(to + i, pool.device);
}

static void forget(void) {
  replace_key();
  erase_words(pool.spare, BLOCK_WORDS);
  pool.spare_words = 0;
}

/* Guests. */

/* Returns 0 if the key was replaced meanwhile, or the nonce went to another. */
static int borrow_key(uint32_t *input) {
  const uint32_t epoch = load_acquire(&pool.epoch);
  volatile struct key *key = &pool.keys[epoch % 2];
  const uint32_t guests = load_acquire(&key->guests);
  if (guests == UINT32_MAX)
    mask_rng_fail_(MASK_RNG_FAULT_BUSY);
  if (!replace(&key->guests, guests, guests + 1))
    return 0;
  for (size_t i = 0; i < BLOCK_WORDS; ++i)
    input[i] = key->input[i];
  input[NONCE_AT] += guests + 1;
  fence();
  if (!is_running())
    mask_rng_fail_(MASK_RNG_FAULT_UNSEEDED);
  return load_acquire(&pool.epoch) == epoch;
}

/* Out of line, so that others need no room for it on the stack. */
__attribute__((noinline)) static void draw_as_guest(uint32_t *to,
                                                    size_t count) {
  const size_t last = count % BLOCK_WORDS;
  uint32_t input[BLOCK_WORDS], block[BLOCK_WORDS];
  while (!borrow_key(input)) {
  }
  if (count >= BLOCK_WORDS)
    chacha_blocks(to, input, count / BLOCK_WORDS);
  if (last) {
    chacha_blocks(block, input, 1);
    move_words(to + count - last, block, last);
    erase_words(block, BLOCK_WORDS);
  }
  erase_words(input, BLOCK_WORDS);
}

/* The ring. */

static inline uint32_t wrap(uint32_t at, uint32_t period) {
  return at < period ? at : at - period;
}

static size_t level(void) {
  const uint32_t period = 2 * pool.capacity, taken = load_acquire(&pool.taken);
  return wrap(load_acquire(&pool.filled) + (period - taken), period);
}

static inline uint32_t *slot_at(uint32_t end) {
  return pool.ring + wrap(end, pool.capacity);
}

static inline size_t words_before_wrap(uint32_t end) {
  return pool.capacity - wrap(end, pool.capacity);
}

static inline void advance(uint32_t *end, size_t words) {
  store_release(end, wrap(*end + (uint32_t)words, 2 * pool.capacity));
}

__attribute__((noinline)) static size_t take_from_ring(uint32_t *to,
                                                       size_t most) {
  if (!try_lock(&pool.ring_lock))
    return 0;
  const size_t count = least(most, level());
  for (size_t done = 0, run; done < count; done += run) {
    run = least(count - done, words_before_wrap(pool.taken));
    move_words(to + done, slot_at(pool.taken), run);
    advance(&pool.taken, run);
  }
  unlock(&pool.ring_lock);
  return count;
}

void mask_pool_take(uint32_t *to, size_t count) {
  if (load_acquire(&pool.filled) != load_acquire(&pool.taken)) {
    const size_t done = take_from_ring(to, count);
    if (done == count)
      return;
    to += done;
    count -= done;
  }
  if (try_lock(&pool.source_lock)) {
    draw(to, count);
    unlock(&pool.source_lock);
  } else {
    draw_as_guest(to, count);
  }
}

uint32_t mask_pool_random(void) {
  uint32_t word;
  mask_pool_take(&word, 1);
  return pop_word(&word);
}

size_t mask_pool_fill(size_t most) {
  if (!try_lock(&pool.source_lock))
    return 0;
  const size_t count = least(most, pool.capacity - level());
  for (size_t done = 0, run; done < count; done += run) {
    /* A block at a time, so that whoever interrupts finds the words so far. */
    run =
        least(least(count - done, BLOCK_WORDS), words_before_wrap(pool.filled));
    draw(slot_at(pool.filled), run);
    advance(&pool.filled, run);
  }
  if (count)
    replace_key();
  unlock(&pool.source_lock);
  return count;
}

size_t mask_pool_level(void) {
  return is_running() ? least(level(), pool.capacity) : 0;
}

int mask_pool_rekey(const uint8_t *seed) {
  if (!try_lock(&pool.source_lock))
    return 0;
  const int sound = !seed || chacha_mix_seed(source_input(), seed);
  forget();
  unlock(&pool.source_lock);
  if (!sound)
    mask_rng_fail_(MASK_RNG_FAULT_UNSEEDED);
  return 1;
}

static void start(const uint8_t *seed, uint32_t (*device)(void), uint32_t *ring,
                  size_t words) {
  if (!try_lock(&pool.source_lock) || !try_lock(&pool.ring_lock))
    mask_rng_fail_(MASK_RNG_FAULT_BUSY);
  if (replace(&pool.phase, RUNNING, STARTING))
    erase_words(pool.ring, pool.capacity);
  else if (!replace(&pool.phase, STOPPED, STARTING))
    mask_rng_fail_(MASK_RNG_FAULT_BUSY);
  pool.device = device;
  pool.ring = ring;
  pool.capacity = ring ? (uint32_t)least(words, MOST_RING_WORDS) : 0;
  pool.filled = pool.taken = 0;
  const int sound = seed && chacha_mix_seed(source_input(), seed);
  forget();
  replace(&pool.phase, STARTING, sound ? RUNNING : STOPPED);
  store_release(&pool.ring_lock, 0);
  unlock(&pool.source_lock);
}

void mask_pool_start(const uint8_t seed[MASK_PRNG_SEED_BYTES], uint32_t *ring,
                     size_t words) {
  start(seed, NULL, ring, words);
}

void mask_pool_start_device(uint32_t (*device)(void), uint32_t *ring,
                            size_t words) {
  uint32_t seed[KEY_WORDS];
  for (size_t i = 0; i < KEY_WORDS; ++i)
    seed[i] = device ? device() : 0;
  start((const uint8_t *)seed, device, ring, words);
  erase_words(seed, KEY_WORDS);
}

void mask_pool_wipe(void) {
  const int running = is_running();
  store_release(&pool.phase, WIPING);
  fence();
  if (running)
    erase_words(pool.ring, pool.capacity);
  erase_words(pool.keys[0].input, BLOCK_WORDS);
  erase_words(pool.keys[1].input, BLOCK_WORDS);
  erase_words(pool.spare, BLOCK_WORDS);
  store_release(&pool.phase, STOPPED);
}
