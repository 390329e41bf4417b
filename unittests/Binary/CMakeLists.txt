maskpass_add_unittest(Binary ArmLifterTest.cpp DEPENDS MaskPassBinary)

# Unicorn is GPL-licensed, so only this test program links it.
find_library(MASKPASS_UNICORN unicorn)
if(MASKPASS_UNICORN)
  maskpass_add_unittest(Semantics SemanticsTest.cpp
    DEPENDS MaskPassBinary ${MASKPASS_UNICORN})
else()
  message(STATUS "Unicorn not found: the lifter is not compared with it")
endif()

# Built on request, with its own instrumented copy of the reader.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  file(GLOB reader "${PROJECT_SOURCE_DIR}/lib/Binary/*.cpp"
    "${PROJECT_SOURCE_DIR}/lib/Binary/Arm/*.cpp"
    "${PROJECT_SOURCE_DIR}/lib/Manifest/*.cpp")
  add_executable(ImageFuzzer EXCLUDE_FROM_ALL ImageFuzzer.cpp ${reader})
  target_compile_options(ImageFuzzer PRIVATE -fsanitize=fuzzer,address)
  target_link_options(ImageFuzzer PRIVATE -fsanitize=fuzzer,address)
  target_link_libraries(ImageFuzzer PRIVATE MaskPassSupport LLVM)
endif()
