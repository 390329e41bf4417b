// Prints a case's results, masked or under MASK_DISABLE. With -DTEST it calls test(); otherwise
// kernel(), apart and then with out over in.
#include <maskpass/shares.h>

static uint32_t next(uint32_t *state) { return *state = *state * 1664525 + 1013904223; }

#if __STDC_HOSTED__
#include <stdio.h>
uint32_t mask_random(void) {
  static uint32_t state = 7;
  return next(&state);
}
static void print(const uint8_t *bytes, size_t size) {
  while (size--)
    printf("%02x", *bytes++);
  puts("");
}
#else
#include "board.h"
static void print(const uint8_t *bytes, size_t size) {
  board_print_hex(bytes, size);
  board_print("\n");
}
#endif

static _Alignas(8) uint8_t bytes[192];

static void fill(void) {
  static uint32_t state = 2026;
  for (size_t i = 0; i < sizeof bytes; i++)
    bytes[i] = (uint8_t)(next(&state) >> 24);
}

#ifdef TEST
void test(uint8_t *);

int main(void) {
  fill();
  test(bytes);
  print(bytes, sizeof bytes);
  return 0;
}
#else
void kernel(uint8_t *, const uint8_t *, const uint8_t *, unsigned);
void MASK_ENTRY(kernel)(uint8_t *, size_t, const uint8_t *, size_t, const uint8_t *, size_t, unsigned);

static void run(size_t in, unsigned n) {
  fill();
#ifdef MASK_DISABLE
  kernel(bytes, bytes + in, bytes + 128, n);
#else
  static _Alignas(8) uint8_t shares[MASK_SHARES][sizeof bytes];
  mask_share(shares, sizeof bytes, bytes, sizeof bytes);
  MASK_ENTRY(kernel)(shares[0], sizeof bytes, shares[0] + in, sizeof bytes, shares[0] + 128, sizeof bytes, n);
  mask_unshare(bytes, shares, sizeof bytes, sizeof bytes);
#endif
  print(bytes, sizeof bytes);
}

int main(void) {
  static const uint8_t lengths[] = {0, 1, 7, 16, 17, 32, 63, 64};
  for (size_t i = 0; i < sizeof lengths; i++) {
    run(64, lengths[i]);
    run(0, lengths[i]);
  }
  return 0;
}
#endif
