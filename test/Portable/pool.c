// Portable code and its drop-in on the pool, which must have been started.
// DEFINE: %{build} = %mask_host -O2 -DMASK_RNG=MASK_RNG_POOL %s %root/runtime/*.c -o %t
// RUN: %{build} -DMASK_ORDER=1 && %t
// RUN: %{build} -DMASK_ORDER=8 && %t
// RUN: not --crash %t unstarted
// The runtime needs no library on cores without exclusive accesses.
// DEFINE: %{bare} = -ffreestanding -O2 -Wall -Wextra -Werror -I%root/include -c %root/runtime/pool.c -o %t.o
// RUN: clang --target=riscv32 -march=rv32imc %{bare} && llvm-nm -u %t.o | FileCheck %s
// RUN: clang --target=thumbv6m-none-eabi %{bare} && llvm-nm -u %t.o | FileCheck %s
// RUN: arm-none-eabi-gcc -mthumb -mcpu=cortex-m23 %{bare} && llvm-nm -u %t.o | FileCheck %s
// CHECK-NOT: {{atomic|sync}}
// CHECK:     mask_rng_fail_
// CHECK-NOT: {{atomic|sync}}
#include <maskpass/mask.h>

static void rounds(uint32_t s[3]) {
  for (int round = 0; round < 21; round++)
    s[round % 3] ^= s[(round + 1) % 3] & ~s[(round + 2) % 3] >> 1;
}

MASKED void masked(MASK_SECRET uint32_t s[static 3]) { rounds(s); }
void MASK_ENTRY(masked)(uint32_t *s, size_t stride);

int main(int count, char **arguments) {
  (void)arguments;
  static const uint8_t seed[MASK_PRNG_SEED_BYTES] = {1};
  static uint32_t ring[4000];
  if (count == 1)
    mask_pool_start(seed, ring, 4000);
  uint32_t plain[3] = {0x12345678, 0x9abcdef0, 0x0f1e2d3c}, s[MASK_SHARES][3];
  mask_share(s, sizeof s[0], plain, sizeof plain);
  mask_pool_fill(4000);
  MASK_ENTRY(masked)(s[0], sizeof s[0]);
  const size_t taken = 4000 - mask_pool_level();
  mask_unshare(s, s, sizeof s[0], sizeof plain);
  masked(s[0]);
  rounds(plain);
  rounds(plain);
  return taken < 21 * MASK_SHARES * MASK_ORDER / 2 || s[0][0] != plain[0] ||
         s[0][1] != plain[1] || s[0][2] != plain[2];
}
