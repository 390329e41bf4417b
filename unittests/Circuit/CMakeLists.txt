maskpass_add_unittest(Circuit CircuitFileTest.cpp DEPENDS MaskPassCircuit)

# The parser again, instrumented. Only scripts/fuzz-parsers asks for it.
if(CMAKE_CXX_COMPILER_ID MATCHES "Clang")
  file(GLOB parser CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/lib/Circuit/*.cpp")
  set(sanitizers -fsanitize=fuzzer,address,undefined -fno-sanitize-recover=all)
  add_executable(circuit-fuzzer EXCLUDE_FROM_ALL CircuitFuzzer.cpp ${parser})
  target_compile_options(circuit-fuzzer PRIVATE ${sanitizers} -g -O1)
  target_link_options(circuit-fuzzer PRIVATE ${sanitizers})
  target_link_libraries(circuit-fuzzer PRIVATE MaskPassOptions LLVM)
endif()
