// A default that protects less than on the Cortex-M4 is a warning.
// DEFINE: %{c} = -ffreestanding -O2 -S %s -o /dev/null
// RUN: %mask_host --target=thumbv6m-none-eabi %{c} 2>&1 | FileCheck %s --check-prefix TARGET
// RUN: %mask_host --target=thumbv8m.base-none-eabi %{c} 2>&1 | FileCheck %s --check-prefix TARGET
// RUN: %mask_host --target=riscv32-unknown-elf %{c} 2>&1 | FileCheck %s --check-prefix TARGET
// RUN: mask-cc arm-none-eabi-gcc -mthumb -mcpu=cortex-m0plus -ffreestanding -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix TARGET
// TARGET: warning: {{.*}}'both' is masked in the value model only, as this target has no other
// TARGET-SAME: define MASK_MODEL=MASK_MODEL_VALUE to accept that
// TARGET-NOT: warning:

// RUN: %mask_m4 -DMASK_SCHEME=MASK_SCHEME_SLICED %{c} 2>&1 | FileCheck %s --check-prefix SCHEME
// SCHEME: warning: {{.*}}value model only, as its scheme or table method has no other

// RUN: %mask_m4 -mcpu=cortex-m7 %{c} 2>&1 | FileCheck %s --check-prefix DUAL
// RUN: %mask_host --target=thumbv8.1m.main-none-eabi -mcpu=cortex-m85 %{c} 2>&1 | FileCheck %s --check-prefix DUAL
// RUN: mask-cc arm-none-eabi-gcc -mthumb -mcpu=cortex-m7 -ffreestanding -c %s -o %t.o 2>&1 \
// RUN:   | FileCheck %s --check-prefix DUAL
// DUAL: warning: {{.*}}one instruction at a time, but the cortex-m{{7|85}} runs two
// DUAL-SAME: define MASK_MODEL=MASK_MODEL_TRANSITION to accept that
// DUAL-NOT: warning:

// Choosing the model silences it.
// RUN: %mask_host --target=thumbv6m-none-eabi -DMASK_MODEL=MASK_MODEL_VALUE -Werror %{c}
// RUN: %mask_m4 -mcpu=cortex-m7 -DMASK_MODEL=MASK_MODEL_TRANSITION -Werror %{c}
// RUN: %mask_m4 -mcpu=cortex-m7 -DMASK_MODEL=MASK_MODEL_VALUE -Werror %{c}
// RUN: mask-cc arm-none-eabi-gcc -mthumb -mcpu=cortex-m7 -DMASK_MODEL=MASK_MODEL_TRANSITION \
// RUN:   -Werror -ffreestanding -c %s -o %t.o

// The other cores with Thumb-2 have none, and nor has a host.
// RUN: %mask_host --target=thumbv7m-none-eabi -mcpu=cortex-m3 -Werror %{c}
// RUN: %mask_host --target=thumbv8m.main-none-eabi -mcpu=cortex-m33 -Werror %{c}
// RUN: %mask_host --target=x86_64-linux-gnu -Werror %{c}
// RUN: %mask_host --target=aarch64-linux-gnu -Werror %{c}
#include <maskpass/mask.h>

MASKED void both(MASK_SECRET uint32_t x[static 2]) { x[0] &= x[1]; }
