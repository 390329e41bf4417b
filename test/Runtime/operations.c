// Sharing, copying, remasking, unsharing and wiping give the right bytes and
// touch no others, at any size, stride and alignment.
// DEFINE: %{strict} = -Wall -Wextra -Wpedantic -Wconversion -Wshadow -Wundef -Wcast-qual -Wcast-align -Werror
// RUN: clang %{strict} -I%root/include -std=c99 -O2 -DMASK_ORDER=0 %s -o %t && %t
// RUN: clang %{strict} -I%root/include -std=c23 -O2 -DMASK_ORDER=127 %s -o %t && %t
// RUN: gcc %{strict} -I%root/include -std=c99 -O3 -DMASK_ORDER=2 -fsanitize=undefined -fno-sanitize-recover %s -o %t && %t
// RUN: g++ %{strict} -I%root/include -std=c++20 -O1 -DMASK_ORDER=8 -x c++ %s -o %t && %t
// RUN: %firmware %{strict} -O0 %s -o %t.elf && mask-sim %t.elf
// RUN: %firmware -Oz -flto -DMASK_ORDER=4 %rng_polling %s -o %t.elf && mask-sim --rng polling %t.elf
// RUN: %firmware_gcc %{strict} -O3 -DMASK_ORDER=2 %rng_fast %s -o %t.elf && mask-sim %t.elf
// RUN: %firmware_gcc %{strict} -O1 -DMASK_ORDER=2 -DMASK_RNG=MASK_RNG_POOL %s -o %t.elf && mask-sim %t.elf
// RUN: %firmware_gcc -O0 -x c++ %s -o %t.elf && mask-sim %t.elf
#include <maskpass/shares.h>

#if __STDC_HOSTED__
uint32_t mask_random(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (uint32_t)(state >> 32);
}
#elif defined(__cplusplus)
extern "C" int main(void);
#endif

enum { MAX_SIZE = 21,
       MAX_STRIDE = 24,
       SPAN = MASK_SHARES * MAX_STRIDE + 4 };
enum { GUARD = 0xa5 };
static uint32_t first[SPAN / 4], second[SPAN / 4];
static uint8_t value[MAX_SIZE];

static uint8_t *guarded(uint32_t *words, size_t offset) {
  for (size_t i = 0; i < SPAN / 4; ++i)
    words[i] = GUARD * 0x01010101u;
  return (uint8_t *)words + offset;
}

static int holds_value(const uint8_t *shares, size_t stride, size_t size) {
  for (size_t at = 0; at < size; ++at) {
    uint8_t sum = value[at];
    for (size_t i = 0; i < MASK_SHARES; ++i)
      sum ^= shares[i * stride + at];
    if (sum)
      return 0;
  }
  return 1;
}

static int wiped_exactly(const uint32_t *words, size_t offset, size_t stride,
                         size_t size) {
  for (size_t at = 0; at < SPAN; ++at) {
    const int inside = size && at >= offset && (at - offset) % stride < size &&
                       (at - offset) / stride < MASK_SHARES;
    if (((const uint8_t *)words)[at] != (inside ? 0 : GUARD))
      return 0;
  }
  return 1;
}

static size_t differences(const uint8_t *a, const uint8_t *b, size_t size) {
  size_t count = 0;
  while (size--)
    count += a[size] != b[size];
  return count;
}

#define CHECK(condition) \
  if (!(condition))      \
  return __LINE__

static int check(size_t offset, size_t stride, size_t size) {
  uint8_t *a = guarded(first, offset), *b = guarded(second, 0);
  uint8_t plain[MAX_SIZE + 1];
  mask_share(a, stride, value, size);
  CHECK(holds_value(a, stride, size));
  mask_copy(b, MAX_STRIDE, a, stride, size);
  CHECK(holds_value(b, MAX_STRIDE, size));
  mask_remask(a, stride, size);
  CHECK(holds_value(a, stride, size));
  for (size_t i = 0; i < MASK_SHARES && MASK_ORDER > 0 && size >= 16; ++i)
    CHECK(differences(a + i * stride, b + i * MAX_STRIDE, size) > size - 5);

  plain[size] = GUARD;
  mask_unshare(plain, a, stride, size);
  CHECK(!differences(plain, value, size) && plain[size] == GUARD);
  mask_make_public(a, stride, size);
  CHECK(!differences(a, value, size) && holds_value(a, stride, size));
  mask_share(a, stride, a, size);
  CHECK(holds_value(a, stride, size));

  mask_wipe(a, stride, size);
  mask_wipe(b, MAX_STRIDE, size);
  CHECK(wiped_exactly(first, offset, stride, size));
  CHECK(wiped_exactly(second, 0, MAX_STRIDE, size));
  return 0;
}

int main(void) {
  for (size_t i = 0; i < MAX_SIZE; ++i)
    value[i] = (uint8_t)(37 * i + 1);
  for (size_t size = 0; size <= MAX_SIZE; size += size < 5 ? 1 : 4)
    for (size_t offset = 0; offset < 4; ++offset)
      for (size_t stride = size; stride < size + 4; ++stride) {
        const int line = check(offset, stride, size);
        if (line)
          return line;
      }
  return 0;
}
