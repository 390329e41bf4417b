/* csmith_driver.c - runs Csmith programs on several secrets each.
 *
 * A program's line has its name, and two digests for each input: of the
 * variables that began public, and of those that began secret.
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#include "console.h"

enum { WORDS = 8, ROUNDS = 8, MOST_STEPS = 100 };

struct secrets {
  uint64_t out[WORDS], kept[WORDS], in[WORDS];
};

/* Each list ends with a null. */
extern const char *const names[];
extern void (*const programs[])(void);

static unsigned current, steps;

#ifdef MASK_DISABLE
typedef void program(uint64_t *, uint64_t *, const uint64_t *);

static void run(program *entry, struct secrets *s) {
  entry(s->out, s->kept, s->in);
}
#else
typedef void program(uint64_t *, size_t, uint64_t *, size_t, const uint64_t *,
                     size_t);

static void run(program *entry, struct secrets *s) {
  static struct secrets shares[MASK_SHARES];
  const size_t stride = sizeof *s;
  mask_share(shares, stride, s, stride);
  entry(shares->out, stride, shares->kept, stride, shares->in, stride);
  mask_unshare(s, shares, stride, stride);
}
#endif

/* Tests and checked arithmetic turn on zero, small values and the extremes. */
static uint64_t input(uint32_t *seed, unsigned round) {
  const uint64_t high = next(seed), any = high << 32 | next(seed);
  const uint64_t top = (uint64_t)1 << ((8 << high % 4) - 1);
  const uint64_t kinds[] = {any, 0, ~(uint64_t)0, any % 33, top, top - 1, 1};
  return kinds[round < 4 ? round : next(seed) % 7];
}

static void print_digest(const uint64_t words[WORDS]) {
  uint32_t digest = 0;
  for (unsigned at = 0; at < WORDS * sizeof *words; ++at)
    digest = (digest ^ ((const uint8_t *)words)[at]) * 16777619U;
  print(" ");
  print_number(digest);
}

static void run_the_rest(void) {
  for (; names[current]; ++current) {
    uint32_t seed = 1;
    print(names[current]);
    for (unsigned round = 0; round < ROUNDS; ++round) {
      struct secrets s = {0};
      for (unsigned i = 0; i < WORDS; ++i)
        s.in[i] = input(&seed, round);
      steps = 0;
      run((program *)programs[current], &s);
      print_digest(s.out);
      print_digest(s.kept);
    }
    print("\n");
  }
  stop();
}

/* Gives up a program that runs long. The board has no longjmp, so the others
 * run on top of it. */
void step(void) {
  if (++steps < MOST_STEPS)
    return;
  print(" long\n");
  ++current;
  run_the_rest();
}

int main(void) {
  run_the_rest();
  return 0;
}
