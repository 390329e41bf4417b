# Writes firmware for the lit tests in test/Thumb, which run it.
add_executable(thumb-random-cases
  RandomCases.cpp PublicProgram.cpp ../Sharing/RandomProgram.cpp)
set_target_properties(thumb-random-cases PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/unittests")
target_link_libraries(thumb-random-cases PRIVATE MaskPassPasses MaskPassThumb2 LLVM)
