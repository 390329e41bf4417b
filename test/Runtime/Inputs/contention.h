// Takers that log their words, for the tests of concurrency. All counts are
// even, so that a word given twice shows as two equal pairs, and chance does
// not. In the control every lock opens for anyone.
#ifdef CONTROL
#include "atomic.h"
#define replace(word, old, value) (*(word) = (value), 1)
#endif
#include "fault.c"
#include "pool.c"

enum { LOG_WORDS = 4096,
       RING_WORDS = 50,
       MOST = 40 };

struct taker {
  uint32_t random, used;
  // How often it found another inside the source, and inside the ring.
  uint32_t met_source, met_ring;
  uint32_t log[LOG_WORDS];
};

static uint32_t ring[RING_WORDS + 2 * MOST];

static void start_pool(void) {
  static const uint8_t seed[MASK_PRNG_SEED_BYTES] = {1};
  mask_pool_start(seed, ring, RING_WORDS);
}

static uint32_t pick(struct taker *t) {
  return (t->random = t->random * 747796405 + 2891336453) >> 24;
}

// Returns 0 once the log is full.
static int act(struct taker *t) {
  const uint32_t count = 2 + (pick(t) & 30), what = pick(t) & 15;
  if (t->used + count > LOG_WORDS)
    return 0;
  t->met_source += load_acquire(&pool.source_lock);
  t->met_ring += load_acquire(&pool.ring_lock);
  if (what < 5) {
    mask_pool_fill(count);
  } else if (what == 5) {
    mask_pool_rekey(NULL);
  } else {
    mask_pool_take(t->log + t->used, count);
    t->used += count;
  }
  return 1;
}

// Whether a pair is erased, or stands in the logs twice. Empties the logs.
static int has_repeats(struct taker *takers, int count) {
  enum { SLOTS = 4 * LOG_WORDS / 2 };
  static const uint32_t *seen[SLOTS];
  int found = 0;
  for (int i = 0; i < SLOTS; ++i)
    seen[i] = NULL;
  for (struct taker *t = takers; t != takers + count; t++->used = 0) {
    for (const uint32_t *pair = t->log; pair != t->log + t->used; pair += 2) {
      uint32_t at = pair[0] % SLOTS;
      for (; seen[at]; at = (at + 1) % SLOTS)
        found |= seen[at][0] == pair[0] && seen[at][1] == pair[1];
      seen[at] = pair;
      found |= !pair[0] && !pair[1];
    }
  }
  return found;
}
