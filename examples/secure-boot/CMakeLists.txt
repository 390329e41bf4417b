cmake_minimum_required(VERSION 3.21)
project(secure-boot C)
find_package(MaskPass CONFIG REQUIRED)
include(../common/firmware.cmake)

set(ORDER 1 CACHE STRING "The masking order")

maskpass_add_cipher(cmac aes-cmac ORDER ${ORDER} VERIFY)
add_firmware(secure-boot "${CMAKE_CURRENT_SOURCE_DIR}/board.ld" main.c image.c ../common/host.c)
target_link_libraries(secure-boot PRIVATE cmac)
target_link_options(secure-boot PRIVATE LINKER:--gc-sections)

# Boots the file image.bin of the build folder.
add_custom_target(run VERBATIM
  COMMAND qemu-system-arm -machine mps2-an386 -display none -nic none -semihosting
          -kernel $<TARGET_FILE:secure-boot>)
