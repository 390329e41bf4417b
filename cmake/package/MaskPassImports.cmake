# The package's targets. They are global, as maskpass_protect is.

function(_maskpass_import)
  set(share "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  get_filename_component(prefix "${share}/../.." ABSOLUTE)

  set(plugin "${prefix}/lib/libMaskPass.so")
  if(IS_SYMLINK "${prefix}/llvm-bin")
    set(plugin "${prefix}/libMaskPass.so") # A build folder.
  endif()
  add_library(MaskPass::Plugin UNKNOWN IMPORTED GLOBAL)
  set_target_properties(MaskPass::Plugin PROPERTIES
    IMPORTED_LOCATION "${plugin}" MASKPASS_CLANG "${MaskPass_CLANG}")

  foreach(tool mask-assess mask-cc mask-check mask-opt mask-sim mask-verify)
    add_executable(MaskPass::${tool} IMPORTED GLOBAL)
    set_target_properties(MaskPass::${tool} PROPERTIES
      IMPORTED_LOCATION "${prefix}/bin/${tool}")
  endforeach()

  # Not the prefix's include/: under /usr that holds the host's C library too.
  add_library(MaskPass::Headers INTERFACE IMPORTED GLOBAL)
  target_include_directories(MaskPass::Headers INTERFACE "${share}/include")

  # Sources, so that they are compiled with the flags of the target that uses them.
  file(GLOB sources "${share}/runtime/*.c")
  add_library(MaskPass::Runtime INTERFACE IMPORTED GLOBAL)
  target_sources(MaskPass::Runtime INTERFACE ${sources})
  target_link_libraries(MaskPass::Runtime INTERFACE MaskPass::Headers)

  set(board "${share}/runtime/board")
  file(GLOB sources "${board}/*.c")
  add_library(MaskPass::Board INTERFACE IMPORTED GLOBAL)
  target_sources(MaskPass::Board INTERFACE ${sources})
  target_include_directories(MaskPass::Board INTERFACE "${board}")
  target_compile_options(MaskPass::Board INTERFACE -ffreestanding)
  target_link_options(MaskPass::Board INTERFACE
    $<IF:$<C_COMPILER_ID:GNU>,-nostartfiles,-nostdlib> "-T${board}/link.ld")

  set(MaskPass_CIPHERS_DIR "${share}/ciphers" CACHE INTERNAL "")
endfunction()

_maskpass_import()
