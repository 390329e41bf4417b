add_library(MaskPassRoundTrip OBJECT RoundTrip.cpp)
target_link_libraries(MaskPassRoundTrip PUBLIC MaskPassProgram)

maskpass_add_unittest(Passes
  TextTest.cpp VerifierTest.cpp ../Sharing/RandomProgram.cpp
  DEPENDS MaskPassRoundTrip MaskPassPasses)

# For test/Passes/test_round_trip.py.
add_executable(round-trip RoundTripTool.cpp)
target_link_libraries(round-trip PRIVATE
  MaskPassRoundTrip MaskPassFrontend MaskPassPasses LLVM)

# lib/Program again, instrumented. Only scripts/fuzz-parsers asks for it.
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  file(GLOB_RECURSE program CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/lib/Program/*.cpp")
  set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  add_library(InstrumentedProgram OBJECT EXCLUDE_FROM_ALL RoundTrip.cpp ${program})
  target_compile_options(InstrumentedProgram PUBLIC ${sanitizers} -g -O1)
  target_link_options(InstrumentedProgram PUBLIC ${sanitizers})
  target_link_libraries(InstrumentedProgram PUBLIC MaskPassSupport LLVM)

  add_executable(program-fuzzer EXCLUDE_FROM_ALL ProgramFuzzer.cpp)
  target_link_libraries(program-fuzzer PRIVATE InstrumentedProgram)
  add_executable(passes-fuzzer EXCLUDE_FROM_ALL ProgramFuzzer.cpp)
  target_compile_definitions(passes-fuzzer PRIVATE FUZZ_PASSES)
  target_link_libraries(passes-fuzzer PRIVATE InstrumentedProgram MaskPassPasses)
endif()
