// A loop with a public bound may be left on a secret.
// RUN: env STEP=7 %compare %s %t host:-O0:2 host:-O2:1 m4:-Os:1
#include "Inputs/kernel.h"

// The inputs are random, so they are cut to few values: every exit is then taken at times.
static void step(uint8_t digits[4]) {
  for (int i = 3; i >= 0; i--) {
    digits[i] = (digits[i] + 1) & 1;
    if (digits[i])
      break;
  }
}

static void step_endless(uint8_t digits[4]) {
  for (int i = 3;; i--) {
    const uint8_t next = digits[i] ^ 1;
    digits[i] = next;
    if (next != 0 || i == 0)
      break;
  }
}

// The exit's own code uses the counter.
static int order(const uint8_t *a, const uint8_t *b, unsigned n) {
  for (unsigned i = 0; i < n; i++)
    if (a[i] & b[i] & 1)
      return a[i] - b[i];
  return 0;
}

static unsigned prefix(const uint8_t *a, unsigned n) {
  unsigned i = 0;
  while (i < n && (a[i] & 3))
    i++;
  return i;
}

static unsigned prefix_by_pointer(const uint8_t *a, unsigned n) {
  const uint8_t *p = a, *const end = a + n;
  while (p != end && (*p & 12))
    p++;
  return 2 * (unsigned)(p - a) + (p == end);
}

static uint8_t until_flag(const uint8_t *a) {
  uint8_t sum = 0, more = 1;
  for (unsigned i = 0; (i < 5) & (more != 0); i++) {
    sum ^= a[i];
    more = a[i] & 48;
  }
  return sum;
}

static uint8_t nested(uint8_t *marks, const uint8_t *a, unsigned n) {
  unsigned row, column;
  for (row = 0; row < n; row++) {
    for (column = 0; column < 4; column++) {
      const uint8_t x = a[4 * row + column];
      if (x & 1) {
        if (!(x & 14))
          goto found;
        if (column == 2)
          break;
        continue;
      }
      if (!(x & 0xf0))
        return 200;
      marks[column] ^= x;
    }
    marks[row] ^= 1;
  }
  return 100;
found:
  return (uint8_t)(4 * row + column);
}

// A `continue` with no step to go to, and two tests that share the code of their exit.
static uint8_t backwards(const uint8_t *a, unsigned n) {
  uint8_t sum = 0;
  for (unsigned i = n; i-- > 0;) {
    if (a[i] & 1)
      continue;
    if (!(a[i] & 6) || !(sum & 48))
      return a[i + 1];
    for (unsigned j = 0; j < i && (a[j] & 3); j++)
      sum ^= a[j];
  }
  return sum;
}

// The exit that the secret test decides lies in an inner loop, after the test of its bound.
static uint8_t in_one_arm(const uint8_t *a, unsigned n) {
  for (unsigned i = 2; i-- > 0;)
    if (a[i] & 1)
      for (unsigned j = 0; j < (n < 4 ? n : 4); j++)
        if (!(a[j + 2] & 3))
          return a[j];
  return 9;
}

// The bound is beyond the array, which only the secret keeps the source within.
static uint8_t short_array(uint8_t length, unsigned n) {
  uint8_t few[4] = {1, 2, 4, 8};
  for (unsigned i = 0; i < n; i++) {
    if (i == length)
      break;
    few[i] ^= length;
  }
  return few[0] ^ few[1] ^ few[2] ^ few[3];
}

KERNEL {
  uint8_t digits[4], marks[4] = {0};
  for (int i = 0; i < 4; i++)
    digits[i] = key[i] & 1;
  step(digits);
  put32(out + 8, get32(digits));
  step_endless(digits);
  put32(out + 12, get32(digits));
  out[16] = (uint8_t)order(key, key + 8, n & 7);
  out[17] = (uint8_t)prefix(key + 4, n & 15);
  out[18] = (uint8_t)prefix_by_pointer(key + 4, n & 15);
  out[19] = until_flag(key + 20);
  out[20] = nested(marks, key + 16, n & 3);
  out[21] = short_array(key[9] & 3, n);
  out[22] = backwards(key + 24, n & 3);
  out[23] = in_one_arm(key + 12, n);
  put32(out + 24, get32(marks));
  // On public data the same helper still stops early, and its result is public.
  static const uint8_t known[3] = {1, 2, 4};
  out[32 + prefix(known, n)] = key[0];
}
