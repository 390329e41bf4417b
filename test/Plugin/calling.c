// The entry on shares and the drop-in, for every kind of parameter and result.
// RUN: %mask_host -O0 -DMASK_ORDER=2 -Wall -Wextra -Werror %s -o %t && %t
// RUN: %mask_host -O2 -x c++ %s -o %t && %t
// RUN: %mask_m4 -O2 -c %s -o %t.o && %firmware %t.o -o %t.elf && mask-sim %t.elf
// RUN: %mask_m4 -O0 -DMASK_ORDER=5 -mno-unaligned-access -c %s -o %t.o && %firmware %t.o -o %t.elf && mask-sim %t.elf
// RUN: %mask_host --target=riscv32-unknown-elf -ffreestanding -O2 -c %s -o %t.o
// RUN: %mask_host --target=aarch64-linux-gnu -ffreestanding -O2 -c %s -o %t.o
#include <maskpass/mask.h>
#include <stdbool.h>

#define CHECK(condition) \
  if (!(condition))      \
  return __LINE__ % 255 + 1

typedef struct {
  uint8_t byte[3];
} small;
typedef struct {
  uint32_t a, b, c;
} medium;
typedef struct {
  uint32_t word[20];
} large;
typedef struct {
  MASK_PUBLIC uint8_t position;
  uint8_t byte[7];
  const uint8_t *table;
} context;
MASK_PUBLIC_MEMBER(context, table);

MASK_SECRET uint8_t stored[5];

MASKED MASK_SECRET small by_value(MASK_SECRET small s, MASK_SECRET medium m, MASK_SECRET large l,
                                  MASK_SECRET bool flag, int8_t shift) {
  s.byte[0] ^= (uint8_t)(m.c & l.word[19]);
  s.byte[2] = flag ? (uint8_t)(m.b >> -shift) : 0;
  return s;
}

MASKED MASK_SECRET large large_result(MASK_SECRET uint64_t x, uint64_t y, medium m) {
  large l = {{0}};
  l.word[19] = (uint32_t)((x & y) >> 32) ^ m.c;
  return l;
}

MASKED MASK_SECRET uint16_t inner(MASK_SECRET uint16_t x) { return x & x >> 8; }
MASKED uint64_t outer(MASK_SECRET uint16_t x) { return (uint64_t)mask_declassify(mask_refresh(inner(x))) << 40; }
MASKED medium public_struct(MASK_SECRET const uint32_t *x) {
  medium m = {1, mask_declassify(*x), 3};
  return m;
}

MASKED void reset(MASK_SECRET context *c) { __builtin_memset(c, 0, sizeof *c); }
MASKED void absorb(MASK_SECRET context *c, MASK_SECRET uint8_t x) {
  if (c->position == 7)
    c->position = 0;
  c->byte[c->position] ^= x ^ c->table[c->position];
  c->position++;
}

#ifdef __cplusplus
MASKED void advance(MASK_SECRET context (&all)[3], unsigned count) {
#else
MASKED void advance(MASK_SECRET context all[static 3], unsigned count) {
#endif
  for (unsigned i = 0; i < count; i++)
    all[i].byte[0] ^= all[i].position++;
}

uint8_t plain_too(uint8_t x) { return mask_refresh(x) & x >> 1; }
MASKED void remember(MASK_SECRET uint8_t x) { stored[4] = plain_too(x); }
MASKED uint8_t recall(void) { return mask_declassify(stored[4]); }

// The size is found by running the loop.
MASKED void sized(MASK_SECRET uint32_t *x, MASK_SECRET const uint32_t *optional) {
  for (int round = 0; round < 900; round++)
    x[round % 9] ^= x[(round + 1) % 9] & x[(round + 2) % 9] >> 1;
  if (optional)
    x[0] = *optional;
}

#ifdef __cplusplus
extern "C" {
#endif
void MASK_ENTRY(inner)(uint16_t *result, size_t, const uint16_t *x, size_t);
void MASK_ENTRY(reset)(context *c, size_t);
void MASK_ENTRY(absorb)(context *c, size_t, const uint8_t *x, size_t);
extern uint8_t MASK_ENTRY(stored)[MASK_SHARES][8];
#if __STDC_HOSTED__
uint32_t mask_random(void) {
  static uint32_t state = 1;
  return state = state * 747796405u + 2891336453u;
}
#endif
#ifdef __cplusplus
}
#endif

static const uint8_t table[7] = {0x10, 0x20, 0x30, 0x40, 0x50, 0x60, 0x70};

static int on_shares(void) {
  uint16_t x = 0x3c77, shares[MASK_SHARES][2], result[MASK_SHARES][4];
  mask_share(shares, sizeof shares[0], &x, sizeof x);
  MASK_ENTRY(inner)(result[0], sizeof result[0], shares[0], sizeof shares[0]);
  mask_unshare(&x, result, sizeof result[0], sizeof x);
  CHECK(x == 0x34);

  context c[MASK_SHARES], plain;
  MASK_ENTRY(reset)(c, sizeof c[0]);
  c[0].table = table;
  for (int i = 0; i < 8; i++)
    MASK_ENTRY(absorb)(c, sizeof c[0], (const uint8_t *)shares[0], sizeof shares[0]);
  CHECK(c[0].position == 1 && c[1].position == 0 && c[1].table == NULL);
  mask_unshare(&plain, c, sizeof c[0], sizeof plain);
  CHECK(plain.byte[0] == 0 && plain.byte[6] == (0x77 ^ 0x70));
  return 0;
}

int main(void) {
  const small s = {{1, 2, 3}};
  const medium m = {5, 0x700, 0xf0};
  large l = {{0}};
  l.word[19] = 0x3c;
  const small t = by_value(s, m, l, true, -8);
  CHECK(t.byte[0] == 0x31 && t.byte[1] == 2 && t.byte[2] == 7);
  CHECK(large_result(0xff00000000, 0x0f00000000, m).word[19] == 0xff);
  CHECK(outer(0x3c77) == (uint64_t)0x34 << 40);
  CHECK(public_struct(&m.b).b == 0x700);

  context c = {6, {0}, table};
  absorb(&c, 5);
  CHECK(c.position == 7 && c.byte[6] == 0x75 && c.table == table);

  context three[3] = {c, c, c};
  advance(three, 3);
  CHECK(three[2].position == 8 && three[2].byte[0] == 7 && three[2].table == table);

  uint8_t seen[5];
  remember(0x0e);
  mask_unshare(seen, MASK_ENTRY(stored), 8, 5);
  CHECK(seen[4] == 6 && recall() == 6 && plain_too(0x0e) == 6);

  uint32_t words[10] = {0, 0, 0, 0, 0, 0, 0, 0, 0, 77};
  sized(words, NULL);
  CHECK(words[0] == 0 && words[9] == 77);
  return on_shares();
}
