// Wide products of secrets are one short loop, however many there are.
// RUN: %mask_m4 %rng_fast -Os -c %s -o %t.o
// RUN: llvm-nm -S -t d %t.o | awk '/multiply_wide/ { found = $2 < 2000 } END { exit !found }'
// RUN: mask-sim --compare 100 %t.o --source %s
// RUN: mask-verify %t.o
// RUN: mask-sim --leak 300 --model transition --control %t.o
#include <maskpass/mask.h>

MASKED void products(MASK_SECRET uint64_t out[static 4], MASK_SECRET const uint32_t x[static 3]) {
  const uint32_t a = x[0], b = x[1], c = x[2];
  out[0] = (uint64_t)a * b;
  out[1] = (uint64_t)c * c;
  out[2] = (uint64_t)((int64_t)(int32_t)a * (int32_t)c);
  out[3] = b * c;
}
