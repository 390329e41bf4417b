// A masked object links alone, and beside the ordinary build of the library that it holds.
// RUN: %clang_m4 -O2 -DBUILD=1 -c %S/Inputs/vendor.c -o %t.ordinary.o
// DEFINE: %{links} = %firmware -DBUILD=0 %S/Inputs/vendor-main.c %t.o -o %t.elf && mask-sim %t.elf \
// DEFINE:   && %firmware -DBUILD=1 %S/Inputs/vendor-main.c %t.o %t.ordinary.o -o %t.elf \
// DEFINE:   && mask-sim %t.elf && mask-verify %t.elf

// The wrapper includes the library's source.
// RUN: %mask_m4 -O2 -DINCLUDE -c %s -o %t.o && %{links}
// RUN: llvm-nm %t.o | FileCheck %s
// CHECK-DAG: T own_hook
// CHECK-DAG: V vendor_blocks
// CHECK-DAG: W vendor_encrypt
// CHECK-DAG: V vendor_method{{$}}
// CHECK-DAG: V vendor_methods{{$}}
// CHECK-DAG: r vendor_methods.own
// CHECK-DAG: T wrapped_encrypt{{$}}

// It is a file of its own, in a gcc project.
// RUN: mask-cc arm-none-eabi-gcc -mthumb -mcpu=cortex-m4 -ffreestanding -O2 \
// RUN:   -c %s %S/Inputs/vendor.c -o %t.o && %{links}
// RUN: %firmware_gcc -DBUILD=1 %S/Inputs/vendor-main.c %t.ordinary.o %t.o -o %t.elf
// RUN: mask-sim %t.elf

// The ordinary build would set its own copy of a static, so that link must fail. A handler
// has to win over the weak default of the start-up code.
// RUN: %mask_m4 -O2 -DINCLUDE -DTUNABLE -DHANDLER -c %s -o %t.o -Rpass-missed=mask 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK
// REMARK: 'vendor_set_rounds' cannot yield {{.*}} static variable 'rounds'
// RUN: llvm-nm %t.o | FileCheck %s --check-prefix=STRONG
// STRONG: T SysTick_Handler
// STRONG: W vendor_encrypt
// STRONG: T vendor_set_rounds
#include <maskpass/mask.h>

#ifdef INCLUDE
#include "Inputs/vendor.c"
#else
#include "Inputs/vendor.h"
#endif

MASKED MASK_SECRET uint32_t wrapped_encrypt(uint32_t block, MASK_SECRET uint32_t key) {
  return vendor_encrypt(block, key);
}

int own_hook(void) { return 1; }
