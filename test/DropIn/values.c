// Null pointers, globals, wide arguments and structs around a dry run, and traps on a Cortex-M.
// RUN: %mask_host -O2 %s -o %t && %t
// RUN: %mask_m4 -Os -c %s -o %t.o && %firmware %t.o -o %t.elf && mask-sim %t.elf
// RUN: mask-verify %t.o --entry keep | FileCheck %s --check-prefix VERIFIED
// RUN: %mask_m4 -O2 -DTOO_LONG -c %s -o %t.o && %firmware %t.o -o %t.elf
// RUN: not mask-sim %t.elf 2>&1 | FileCheck %s --check-prefix TRAP
// RUN: %mask_m4 -O0 -DOVERLAP -c %s -o %t.o && %firmware %t.o -o %t.elf
// RUN: not mask-sim %t.elf 2>&1 | FileCheck %s --check-prefix TRAP
// RUN: %mask_m4 -O2 -DTOO_FAR -c %s -o %t.o && %firmware %t.o -o %t.elf
// RUN: not mask-sim %t.elf 2>&1 | FileCheck %s --check-prefix CHECKED
// CHECKED: error: trap {{.*}} <pick_masked_d1.checked
// VERIFIED: secure
// TRAP: error: trap {{.*}} <shift.visit
#include <maskpass/mask.h>

#define CHECK(condition) \
  if (!(condition))      \
  return __LINE__

#if __STDC_HOSTED__
// With masks of zero, a write of zero changes no share of a cleared buffer.
uint32_t mask_random(void) { return 0; }
#endif

typedef struct {
  MASK_PUBLIC uint8_t length;
  uint8_t byte[30];
} text;
typedef struct {
  uint32_t word[20];
} options;

uint8_t message[16] = {1, 2, 3, 4, 5, 6, 7, 8};

MASKED void from_global(MASK_SECRET uint8_t out[static 16], MASK_SECRET uint8_t key, uint64_t n) {
  for (uint64_t i = 0; i < n >> 32; i++)
    out[i] = message[i & 7] ^ key;
}

MASKED MASK_SECRET text take(MASK_SECRET const uint8_t in[static 16], MASK_SECRET text t, options o) {
  for (unsigned i = 0; i < o.word[19]; i++)
    t.byte[t.length++] = in[i];
  return t;
}

MASKED uint64_t optional(MASK_SECRET uint8_t *out, MASK_SECRET const uint8_t *in) {
  if (out)
    out[1] = in ? in[2] : 9;
  return (uint64_t)(in == 0) << 40;
}

MASKED void keep(MASK_SECRET uint8_t *out, MASK_SECRET uint8_t wipe) {
  if (mask_declassify(wipe))
    out[0] = 0;
}

MASKED uint64_t pick(MASK_SECRET const uint8_t in[static 16], MASK_SECRET unsigned index) {
  return (uint64_t)mask_declassify(in[mask_declassify(index)]) << 32;
}

MASKED void shift(MASK_SECRET uint8_t out[static 16], MASK_SECRET const uint8_t in[static 16], unsigned n) {
  for (unsigned i = 0; i < n; i++)
    out[i] = in[i] ^ 1;
}

int main(void) {
  static uint8_t b[64];
#ifdef TOO_LONG
  shift(b, b + 32, 17);
#endif
#ifdef TOO_FAR
  pick(b, 16);
#endif
#ifdef OVERLAP
  shift(b + 1, b, 4);
#endif
  from_global(message, 0x10, 3ull << 32);
  CHECK(message[0] == 0x11 && message[2] == 0x13 && message[3] == 4);

  static text t = {2, {7, 7}};
  static options o = {.word[19] = 3};
  const text u = take(message, t, o);
  CHECK(u.length == 5 && u.byte[1] == 7 && u.byte[4] == 0x13 && u.byte[5] == 0 && t.length == 2);

  CHECK(optional(0, 0) == 1ull << 40 && optional(0, b) == 0);
  CHECK(optional(b, 0) && b[1] == 9);
  CHECK(!optional(b, message) && b[1] == 0x13);

  CHECK(pick(message, 2) == 0x13ull << 32);

  keep(b + 1, 0);
  CHECK(b[1] == 0x13);
  keep(b + 1, 1);
  CHECK(b[1] == 0);
  return 0;
}
