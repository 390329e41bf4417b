// A marked struct of floats is masked, though the hard-float ABI passes it in one piece.
// DEFINE: %{hard} = -mfloat-abi=hard -mfpu=fpv4-sp-d16
// RUN: %mask_m4 %{hard} -O2 -Werror -Rpass=mask -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: %firmware %{hard} %t.o -o %t.elf && mask-sim %t.elf
// RUN: %mask_host -O0 -Werror %s -o %t && %t
// RUN: %mask_host --target=aarch64-linux-gnu -ffreestanding -Werror -Rpass=mask -c %s -o %t.o 2>&1 | FileCheck %s
// RUN: %mask_host --target=riscv64-unknown-elf -DMASK_MODEL=MASK_MODEL_VALUE -ffreestanding -Werror -Rpass=mask -c %s -o %t.o 2>&1 | FileCheck %s
#include "Inputs/check.h"

struct pair {
  float a, b[2];
};
struct two {
  double a, b;
};

// CHECK: masked 'bits' at order 1 (secrets: o, p, q, z;{{.*}} {{[1-9]}} ANDs
MASKED void bits(MASK_SECRET uint32_t o[static 1], MASK_SECRET struct pair p, MASK_SECRET struct two q,
                 MASK_SECRET float _Complex z) {
  uint32_t word[3];
  __builtin_memcpy(word, &p.b[1], 4);
  __builtin_memcpy(word + 1, (char *)&q.b + 4, 4);
  __builtin_memcpy(word + 2, (char *)&z + 4, 4);
  *o = (*o & word[0]) ^ word[1] ^ word[2];
}

int main(void) {
  uint32_t o = 0x0fffffff;
  union {
    float parts[2];
    float _Complex whole;
  } z = {{0, -0.0f}};
  bits(&o, (struct pair){0, {0, 1.5f}}, (struct two){0, 2.0}, z.whole);
  CHECK(o == (0x0fc00000u ^ 0x40000000u ^ 0x80000000u));
  return 0;
}
