# How the project's own libraries, tools and unit tests are built.

add_library(MaskPassOptions INTERFACE)
target_compile_features(MaskPassOptions INTERFACE cxx_std_17)
target_compile_options(MaskPassOptions INTERFACE
  -Wall -Wextra -fno-exceptions $<$<NOT:$<BOOL:${LLVM_ENABLE_RTTI}>>:-fno-rtti>)
# Clang warns of libstdc++ 12's own use of what it deprecates, in stable_sort.
target_compile_options(MaskPassOptions INTERFACE
  $<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations>)
target_compile_definitions(MaskPassOptions INTERFACE
  MASKPASS_VERSION="${PROJECT_VERSION}")
target_include_directories(MaskPassOptions INTERFACE "${PROJECT_SOURCE_DIR}/lib/include")
target_include_directories(MaskPassOptions SYSTEM INTERFACE ${LLVM_INCLUDE_DIRS})

# This hides missing includes, so only CI's second build uses it.
option(MASKPASS_PRECOMPILE_HEADERS "Parse the common headers only once" OFF)
function(maskpass_add_precompiled name)
  file(CONFIGURE OUTPUT ${name}.cpp CONTENT "")
  add_library(${name} OBJECT "${PROJECT_BINARY_DIR}/${name}.cpp")
  target_link_libraries(${name} PRIVATE MaskPassOptions)
  set_target_properties(${name} PROPERTIES
    POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON)
  target_precompile_headers(${name} PRIVATE
    <deque> <functional> <map> <numeric> <random> <set>
    <llvm/ADT/BitVector.h> <llvm/ADT/DenseSet.h> <llvm/ADT/MapVector.h>
    <llvm/ADT/Sequence.h> <llvm/ADT/SetVector.h> <llvm/ADT/StringExtras.h>
    <llvm/Support/Error.h> <llvm/Support/FormatVariadic.h> ${ARGN})
endfunction()
if(MASKPASS_PRECOMPILE_HEADERS)
  maskpass_add_precompiled(PrecompiledSupport)
  # Not for the other stages, where llvm::Function would clash with ours.
  maskpass_add_precompiled(PrecompiledIR <llvm/IR/IRBuilder.h> <llvm/IR/Module.h>)
endif()

# Adds every folder of `parent` that has a CMakeLists.txt.
function(maskpass_add_subdirectories parent)
  file(GLOB lists CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/${parent}/*/CMakeLists.txt")
  foreach(list IN LISTS lists)
    cmake_path(GET list PARENT_PATH folder)
    add_subdirectory("${folder}")
  endforeach()
endfunction()

# maskpass_add_library(<Stage> <sources>... [DEPENDS <targets>...]) defines
# MaskPass<Stage>. It does not link LLVM: the plugin takes that from its host.
function(maskpass_add_library stage)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" DEPENDS)
  add_library(MaskPass${stage} STATIC ${arg_UNPARSED_ARGUMENTS})
  set_target_properties(MaskPass${stage} PROPERTIES
    POSITION_INDEPENDENT_CODE ON VISIBILITY_INLINES_HIDDEN ON)
  target_link_libraries(MaskPass${stage} PUBLIC MaskPassOptions ${arg_DEPENDS})
  if(MASKPASS_PRECOMPILE_HEADERS AND stage STREQUAL Frontend)
    target_precompile_headers(MaskPass${stage} REUSE_FROM PrecompiledIR)
  elseif(MASKPASS_PRECOMPILE_HEADERS)
    target_precompile_headers(MaskPass${stage} REUSE_FROM PrecompiledSupport)
  endif()
endfunction()

# maskpass_add_tool(<name> <sources>... [DEPENDS <targets>...]) builds bin/<name>.
function(maskpass_add_tool name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" DEPENDS)
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin" INSTALL_RPATH_USE_LINK_PATH ON)
  target_link_libraries(${name} PRIVATE MaskPassOptions ${arg_DEPENDS} LLVM)
  install(TARGETS ${name} RUNTIME DESTINATION bin)
endfunction()

# maskpass_add_unittest(<Stage> <sources>... [DEPENDS <targets>...]) builds the
# GoogleTest program <Stage>Tests.
function(maskpass_add_unittest stage)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" DEPENDS)
  find_package(GTest REQUIRED)
  add_executable(${stage}Tests ${arg_UNPARSED_ARGUMENTS})
  target_link_libraries(${stage}Tests PRIVATE
    MaskPassOptions ${arg_DEPENDS} GTest::gtest_main LLVM)
  add_test(NAME ${stage}Tests COMMAND ${stage}Tests)
endfunction()
