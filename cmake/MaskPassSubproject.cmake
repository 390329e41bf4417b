# MaskPass under FetchContent or add_subdirectory. The parent usually compiles for
# a chip, so the plugin gets a build of its own for the host, which is then used
# as an installed package would be.

set(MASKPASS_HOST_BUILD_DIR "${PROJECT_BINARY_DIR}/host"
  CACHE PATH "Where the plugin is built; several firmware builds may share it")
set(MASKPASS_HOST_CMAKE_ARGS "" CACHE STRING "More options for configuring that build")
option(MASKPASS_BUILD_SIM "Build mask-sim, which links Unicorn (GPL-2.0), for COMPARE" OFF)

# A project that compiles with clang needs the plugin for that very clang.
if(CMAKE_C_COMPILER_ID STREQUAL "Clang")
  string(REGEX MATCH "^[0-9]+" major "${CMAKE_C_COMPILER_VERSION}")
  set(names llvm-config-${major})
else()
  set(names llvm-config-19 llvm-config-22)
endif()
find_program(MASKPASS_LLVM_CONFIG NAMES ${names} llvm-config
  NO_CMAKE_FIND_ROOT_PATH REQUIRED DOC "llvm-config of the LLVM to build the plugin for")
foreach(folder bindir cmakedir)
  execute_process(COMMAND "${MASKPASS_LLVM_CONFIG}" --${folder} OUTPUT_VARIABLE ${folder}
    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
endforeach()

# These variables describe the chip, not the host.
set(host_cmake "${CMAKE_COMMAND}" -E env
  --unset=CFLAGS --unset=CXXFLAGS --unset=LDFLAGS --unset=CMAKE_TOOLCHAIN_FILE
  "CC=${bindir}/clang" "CXX=${bindir}/clang++" "${CMAKE_COMMAND}")
string(REPLACE " Multi-Config" "" generator "${CMAKE_GENERATOR}")
execute_process(
  COMMAND ${host_cmake} -S "${PROJECT_SOURCE_DIR}" -B "${MASKPASS_HOST_BUILD_DIR}"
          -G "${generator}" "-DCMAKE_MAKE_PROGRAM=${CMAKE_MAKE_PROGRAM}"
          "-DLLVM_DIR=${cmakedir}" -DMASKPASS_BUILD_TESTS=OFF
          "-DMASKPASS_BUILD_SIM=${MASKPASS_BUILD_SIM}" ${MASKPASS_HOST_CMAKE_ARGS}
  OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)

# A nested make gets none of the outer one's jobs.
set(parallel)
if(NOT DEFINED ENV{CMAKE_BUILD_PARALLEL_LEVEL})
  cmake_host_system_information(RESULT cores QUERY NUMBER_OF_LOGICAL_CORES)
  set(parallel --parallel ${cores})
endif()
set(programs MaskPass mask-cc mask-verify)
if(MASKPASS_BUILD_SIM)
  list(APPEND programs mask-sim)
endif()
add_custom_target(MaskPassHost
  COMMAND ${host_cmake} --build "${MASKPASS_HOST_BUILD_DIR}" ${parallel}
          --target ${programs}
  BYPRODUCTS "${MASKPASS_HOST_BUILD_DIR}/libMaskPass.so" "${MASKPASS_HOST_BUILD_DIR}/bin/mask-cc"
  COMMENT "Building the MaskPass plugin for the host" USES_TERMINAL VERBATIM)
set_target_properties(MaskPassHost PROPERTIES MASKPASS_BUILDS_SIM "${MASKPASS_BUILD_SIM}")

find_package(MaskPass CONFIG REQUIRED NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH
  PATHS "${MASKPASS_HOST_BUILD_DIR}/share/MaskPass")
