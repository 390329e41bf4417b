/* Entries of every kind for mask-sim --compare. With -DFLAW=1 each has a small
 * mistake, which only the feature that it is named after can show. */
#include <maskpass/mask.h>
#include <stdbool.h>

#ifndef FLAW
#define FLAW 0
#endif

void *memcpy(void *, const void *, size_t);
void *calloc(size_t, size_t);
void free(void *);
int strcmp(const char *, const char *);
size_t strlen(const char *);

MASKED void exact_length(MASK_SECRET uint8_t *data, size_t n) {
  for (size_t i = 0; i < n; ++i)
    data[i] ^= 0x5c;
  if (n == 1000)
    data[999] ^= 1 + FLAW;
}

MASKED void tail_length(MASK_SECRET uint8_t *data, size_t n) {
  int blocks = 0;
  for (; n >= 64; n -= 64, data += 64, ++blocks)
    data[0] ^= 1;
  if (n == 37)
    if (blocks == 9)
      data[36] ^= 1 + FLAW;
}

MASKED void wide_constant(MASK_SECRET uint8_t x[static 1], uint64_t counter) {
  *x ^= counter == 0x123456789abcdef0 ? 1 + FLAW : 4;
}

MASKED void secret_constant(MASK_SECRET uint32_t x[static 4]) {
  x[0] ^= (x[2] == 0xdeadbeef) << FLAW;
}

MASKED void rare_case(MASK_SECRET uint8_t x[static 1], int mode) {
  switch (mode) {
  case -7:
    *x ^= 8;
    break;
  case 0x51000:
    *x ^= 1 + FLAW;
  }
}

MASKED bool equal_secrets(MASK_SECRET const uint8_t a[static 16],
                          MASK_SECRET const uint8_t b[static 16]) {
  uint8_t difference = FLAW;
  for (int i = 0; i < 16; ++i)
    difference |= a[i] ^ b[i];
  return mask_declassify((bool)((difference - 1) >> 8 & 1));
}

MASKED void in_place(MASK_SECRET uint8_t out[static 2],
                     MASK_SECRET const uint8_t in[static 2]) {
  const uint8_t first = in[0];
  out[0] = in[1];
  out[1] = FLAW ? in[0] : first;
}

MASKED void untouched_byte(MASK_SECRET uint8_t *out, uint8_t n) {
  out[n] = 1;
  if (FLAW)
    out[n + 40] = 0;
}

struct triple {
  uint8_t a, b, c;
};
struct large {
  uint64_t words[9];
};

MASKED MASK_SECRET struct triple small_values(MASK_SECRET struct triple t,
                                              MASK_SECRET bool flag,
                                              MASK_SECRET int8_t s, int16_t p) {
  return (struct triple){t.c ^ flag, (uint8_t)(s >> (4 + FLAW)), t.a ^ p >> 12};
}

MASKED MASK_SECRET struct large large_values(uint8_t at, MASK_SECRET uint64_t x,
                                             struct large added,
                                             MASK_SECRET struct large l) {
  l.words[at % 9] ^= x ^ added.words[8 - FLAW];
  return l;
}

MASKED struct large public_result(MASK_SECRET uint8_t x) {
  return (struct large){{[8] = mask_declassify(x) + FLAW}};
}

MASKED float floats(MASK_SECRET uint8_t x[static 1], float a, double b) {
  if (a > 2 && b < -1)
    *x ^= 1 + FLAW;
  return a;
}

MASKED const uint8_t *pointer_result(MASK_SECRET uint8_t x[static 1],
                                     const uint8_t *from, bool own) {
  static const uint8_t table[] = {1, 2, 3};
  *x ^= *from;
  return own ? table + 1 + FLAW : from + 1;
}

MASKED void null_pointer(MASK_SECRET uint8_t x[static 1], const uint8_t *iv) {
  *x ^= iv ? *iv : 1 + FLAW;
}

MASKED void public_output(MASK_SECRET uint8_t *x, size_t *length) {
  x[*length] ^= 1;
  *length += 1 + FLAW;
}

struct sponge {
  uint8_t state[16];
  MASK_PUBLIC uint32_t position;
  uint8_t after[64];
};

MASKED void position(MASK_SECRET struct sponge *s, const uint8_t *data,
                     size_t n) {
  while (n--) {
    s->state[s->position++] ^= *data++;
    if (s->position == sizeof s->state)
      s->position = FLAW;
  }
}

struct keyed {
  const uint8_t *table;
  uint8_t x;
};
#ifdef MASK_PUBLIC_MEMBER
MASK_PUBLIC_MEMBER(struct keyed, table);
#endif

MASKED void pointer_field(MASK_SECRET struct keyed *k) {
  k->x ^= k->table[3 + FLAW];
}

MASK_SECRET uint8_t key[3];
uint32_t uses, mode;

MASKED void secret_global(void) { key[0] ^= key[1 + FLAW]; }

MASKED void public_global(MASK_SECRET uint8_t x[static 1]) {
  *x ^= 1;
  if (mode == 77)
    uses += 1 + FLAW;
}

MASKED void later_call(MASK_SECRET uint8_t x[static 1]) {
  static bool started;
  *x ^= started ? 1 + FLAW : 4;
  started = true;
}

MASKED void c_library(MASK_SECRET uint8_t *out, const char *name, unsigned n) {
  memcpy(out, name, strlen(name) % 8);
  out[8] = (uint8_t)(n / (3.0 + FLAW));
}

static const uint8_t sbox[16] = {12, 5, 6, 11, 9, 0, 10, 13,
                                 3, 14, 15, 8, 4, 7, 1, 2 + FLAW};

MASKED static void nibbles(MASK_SECRET uint8_t x[static 16]) {
  for (int i = 0; i < 16; ++i)
    x[i] = sbox[x[i]];
}

struct padded {
  uint8_t small;
  uint32_t large;
};

MASKED void padding(MASK_SECRET struct padded *out, MASK_SECRET uint32_t x) {
  struct padded local;
  local.small = FLAW;
  local.large = x;
  *out = local;
}

MASKED int valid_tag(MASK_SECRET uint8_t key[static 8],
                     const uint8_t tag[static 8], unsigned n) {
  uint8_t difference = 0;
  for (int i = 0; i < 8; ++i)
    difference |= (uint8_t)(key[i] ^ key[(i + 1) % 8] >> 1 ^ n) ^ tag[i];
  if (mask_declassify(difference))
    return -1;
  return n == 21 ? FLAW : 2;
}

MASKED int shuffled_tag(MASK_SECRET uint32_t key, const uint8_t tag[static 4]) {
  uint32_t word = 0;
  for (int i = 0; i < 32; ++i)
    word |= (uint32_t)(tag[i / 8] >> i % 8 & 1) << 7 * i % 32;
  return mask_declassify(((key >> 3 ^ key << 9) ^ word) == 0) && tag[1] > 9 ? FLAW : 2;
}

MASKED void text(MASK_SECRET uint8_t x[static 1], const char *name) {
  *x ^= strcmp(name, "rekey") ? 4 : 1 + FLAW;
}

MASKED void end_pointer(MASK_SECRET uint8_t x[static 1], const uint8_t *from,
                        const uint8_t *end) {
  while (end - from > FLAW)
    *x ^= *from++;
}

/* Both sides of the test run, so n must be in bounds whatever the secret. */
MASKED void guarded_store(MASK_SECRET uint8_t *out, MASK_SECRET uint8_t x,
                          int n) {
  if (x & 1)
    out[n] = x ^ FLAW;
}

MASKED void heap(MASK_SECRET uint8_t x[static 1], uint8_t n) {
  uint8_t *block = calloc(4, 1);
  if (!FLAW)
    memcpy(block, &n, n % 2);
  *x ^= *block;
  free(block);
}
