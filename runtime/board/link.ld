/* link.ld - an STM32F401-like layout.
 * SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception */

ENTRY(reset_handler)

MEMORY {
  FLASH (rx) : ORIGIN = 0x08000000, LENGTH = 512K
  SRAM (rw)  : ORIGIN = 0x20000000, LENGTH = 64M
}

SECTIONS {
  .text : {
    KEEP(*(.vectors))
    *(.text .text.*)
    *(.rodata .rodata.*)
    . = ALIGN(4);
    __init_array_start = .;
    KEEP(*(SORT(.init_array.*) .init_array))
    __init_array_end = .;
    . = ALIGN(8);
  } > FLASH
  .data : {
    __data_start = .;
    *(.data .data.*)
    . = ALIGN(4);
    __data_end = .;
  } > SRAM AT > FLASH
  .bss (NOLOAD) : {
    __bss_start = .;
    *(.bss .bss.* COMMON)
    . = ALIGN(4);
    __bss_end = .;
  } > SRAM
  /DISCARD/ : { *(.ARM.exidx*) *(.ARM.extab*) }
}

__data_load = LOADADDR(.data);
__stack_top = ORIGIN(SRAM) + __sram_kib * 1024;
ASSERT(__bss_end < __stack_top, "static data does not fit in SRAM")

/* For more SRAM: -Wl,--defsym=__sram_kib=N and mask-sim --sram N. This comes after its
 * use, or lld ignores a --defsym that follows the script, as clang 22 puts it. */
PROVIDE(__sram_kib = 96);
