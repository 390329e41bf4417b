/* driver.c - runs a batch of random programs and prints a digest for each.
 *
 * With MASK_DISABLE it runs the unmasked build. With LEAK_TEST it runs the
 * whole batch inside one trigger, for ever. PROGRAMS(X) names the batch. With
 * IN_PLACE, every other call has its output over its input.
 *
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */
#define MASK_PUBLIC
#include "common.h"
#include "console.h"

#ifndef PROGRAMS
#define PROGRAMS(X) X(program0)
#endif

/* Programs declassify nothing but `known`, which is equal in both classes. */
struct secrets {
  uint8_t out[32], in[32];
  struct context context;
  uint32_t result, known, vault[2];
  uint16_t word, padding;
};

uint32_t plain(uint32_t x);

static int in_place;

#ifdef MASK_DISABLE
typedef uint32_t program(uint8_t *, const uint8_t *, struct context *, uint16_t,
                         uint32_t, uint32_t *, unsigned);
#define ENTRY(name) name
extern uint32_t vault[2];

static void run(program *entry, struct secrets *s, uint32_t *seen, unsigned n) {
  memcpy(vault, s->vault, sizeof vault);
  const uint8_t *in = in_place ? s->out : s->in;
  s->result = entry(s->out, in, &s->context, s->word, s->known, seen, n);
  memcpy(s->vault, vault, sizeof vault);
}
#else
#define SHARED(type) type *, size_t
typedef void program(SHARED(uint32_t), SHARED(uint8_t), SHARED(const uint8_t),
                     SHARED(struct context), SHARED(const uint16_t),
                     SHARED(const uint32_t), uint32_t *, unsigned);
#define ENTRY(name) MASK_ENTRY(name)
extern uint32_t MASK_ENTRY(vault)[MASK_SHARES][2];

static void share(struct secrets shares[MASK_SHARES], const struct secrets *s) {
  mask_share(shares, sizeof *s, s, sizeof *s);
  mask_make_public(&shares->context.position, sizeof *s, sizeof(uint32_t));
  mask_share(MASK_ENTRY(vault), sizeof s->vault, s->vault, sizeof s->vault);
}

static void call(program *entry, struct secrets *s, uint32_t *seen,
                 unsigned n) {
  const size_t stride = sizeof *s;
  const uint8_t *in = in_place ? s->out : s->in;
  entry(&s->result, stride, s->out, stride, in, stride, &s->context, stride,
        &s->word, stride, &s->known, stride, seen, n);
}

static inline void run(program *entry, struct secrets *s, uint32_t *seen,
                       unsigned n) {
  static struct secrets shares[MASK_SHARES];
  share(shares, s);
  call(entry, shares, seen, n);
  mask_unshare(s, shares, sizeof *s, sizeof *s);
  mask_unshare(s->vault, MASK_ENTRY(vault), sizeof s->vault, sizeof s->vault);
}
#endif

#define DECLARE(name) program ENTRY(name);
#define LIST(name) ENTRY(name),
PROGRAMS(DECLARE)
static program *const programs[] = {PROGRAMS(LIST)};
enum { COUNT = sizeof programs / sizeof *programs };

#ifdef LEAK_TEST
static struct secrets shares[COUNT][MASK_SHARES];

static void run_all(void) {
  for (unsigned i = 0; i < COUNT; ++i) {
    uint32_t seen = 0;
    call(programs[i], shares[i], &seen, LEAK_TEST);
  }
}

int main(void) {
  for (uint32_t seed = 1;; seed = 1) {
    struct secrets s;
    board_class_input(&s, sizeof s);
    s.context.position = 3;
    s.known = next(&seed);
    for (unsigned i = 0; i < COUNT; ++i)
      share(shares[i], &s);
    BOARD_MEASURE(run_all, 0);
  }
}
#else
/* Carries and comparisons need runs of equal bits, and equal words. */
static uint8_t input_byte(uint32_t *seed, unsigned round) {
  const uint32_t bits = next(seed);
  if (round % 3 == 0 || bits % 8 == 0)
    return (uint8_t)(bits >> 8);
  return round % 3 == 1 ? 0xff : 0;
}

int main(void) {
  static const uint8_t lengths[] = {0, 1, 2, 3, 5, 8, 14, 31, 64};
  for (unsigned i = 0; i < COUNT; ++i) {
    struct secrets s = {.context = {0, {1, 2, 3}}, .vault = {4, 5}};
    uint32_t seed = 1, digest = plain(7);
    for (unsigned round = 0; round < sizeof lengths; ++round) {
      uint32_t seen = 0;
      for (unsigned at = 0; at < sizeof s.in; ++at)
        s.in[at] = input_byte(&seed, round);
#ifdef IN_PLACE
      in_place = round % 2;
      if (in_place)
        memcpy(s.out, s.in, sizeof s.out);
#endif
      s.word = (uint16_t)next(&seed);
      s.known = next(&seed);
      run(programs[i], &s, &seen, lengths[round]);
      for (unsigned at = 0; at < sizeof s; ++at)
        digest = (digest ^ ((const uint8_t *)&s)[at]) * 16777619U;
      digest += seen;
    }
    print_number(digest);
    print("\n");
  }
  return 0;
}
#endif
