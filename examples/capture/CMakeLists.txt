cmake_minimum_required(VERSION 3.21)
project(capture C)
find_package(MaskPass CONFIG REQUIRED)
include(../common/firmware.cmake)

set(ORDER 1 CACHE STRING "The masking order")

maskpass_add_cipher(aes aes ORDER ${ORDER})

foreach(version v1 v2)
  add_firmware(capture-${version} stm32f4.ld
    main.c platform.c simpleserial.c simpleserial_${version}.c)
  target_link_libraries(capture-${version} PRIVATE aes)
endforeach()
