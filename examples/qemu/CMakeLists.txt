cmake_minimum_required(VERSION 3.21)
project(qemu C)
find_package(MaskPass CONFIG REQUIRED)
include(../common/firmware.cmake)

set(ORDER 1 CACHE STRING "The masking order")

# The board follows the toolchain file.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL riscv32)
  set(qemu qemu-system-riscv32 -machine virt -bios none)
  set(FLASH 0x80000000)
  set(RAM 0x80400000)
  set(model MODEL VALUE) # The only one on this target.
elseif(CMAKE_C_FLAGS MATCHES "cortex-m33")
  set(qemu qemu-system-arm -machine mps2-an505)
  set(FLASH 0x10000000)
  set(RAM 0x38000000)
else()
  set(qemu qemu-system-arm -machine mps2-an386)
  if(CMAKE_C_FLAGS MATCHES "cortex-m3")
    set(qemu qemu-system-arm -machine mps2-an385)
  endif()
  set(FLASH 0x00000000)
  set(RAM 0x20000000)
endif()
configure_file(board.ld.in board.ld @ONLY)

add_firmware(qemu "${CMAKE_CURRENT_BINARY_DIR}/board.ld"
  main.c ../common/host.c ../common/message.c)
maskpass_protect(qemu ORDER ${ORDER} ${model}
  SOURCES "${MaskPass_CIPHERS_DIR}/ascon-aead128/full.c")

add_custom_target(run VERBATIM
  COMMAND ${qemu} -display none -nic none -semihosting -kernel $<TARGET_FILE:qemu>)
