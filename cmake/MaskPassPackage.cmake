# What is installed beside the programs, and the CPack packages. The build folder
# gets the same layout, so that it serves as a prefix too.

include(CMakePackageConfigHelpers)

set(share "${PROJECT_BINARY_DIR}/share/MaskPass")
file(MAKE_DIRECTORY "${share}")
file(GLOB modules CONFIGURE_DEPENDS
  "${CMAKE_CURRENT_LIST_DIR}/package/*.cmake" "${CMAKE_CURRENT_LIST_DIR}/toolchains/*.cmake")
foreach(module IN LISTS modules)
  configure_file("${module}" "${share}/" COPYONLY)
endforeach()
configure_file("${CMAKE_CURRENT_LIST_DIR}/package/MaskPassLLVM.cmake.in"
  "${share}/MaskPassLLVM.cmake" @ONLY)
# The same package serves 32-bit chips and the 64-bit host.
write_basic_package_version_file("${share}/MaskPassConfigVersion.cmake"
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES ${modules} "${share}/MaskPassLLVM.cmake" "${share}/MaskPassConfigVersion.cmake"
  DESTINATION share/MaskPass)

file(CREATE_LINK "${LLVM_TOOLS_BINARY_DIR}" "${PROJECT_BINARY_DIR}/llvm-bin" SYMBOLIC)
file(CREATE_LINK "${PROJECT_SOURCE_DIR}/include" "${PROJECT_BINARY_DIR}/include" SYMBOLIC)
install(DIRECTORY include/maskpass DESTINATION include)
# Cross compilers get a folder that holds nothing else.
install(DIRECTORY include/maskpass DESTINATION share/MaskPass/include)

# Firmware compiles the runtime and the ciphers itself, for its own chip and order.
foreach(folder include runtime ciphers)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${share}/${folder}" SYMBOLIC)
endforeach()
install(DIRECTORY runtime ciphers examples DESTINATION share/MaskPass USE_SOURCE_PERMISSIONS
  PATTERN build EXCLUDE PATTERN __pycache__ EXCLUDE PATTERN compile_flags.txt EXCLUDE)
install(FILES README.md LICENSE NOTICE DESTINATION share/doc/maskpass)
install(DIRECTORY docs DESTINATION share/doc/maskpass)

# A plugin fits one major version of LLVM, so the name carries it.
set(major ${LLVM_VERSION_MAJOR})
set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME maskpass)
set(CPACK_PACKAGE_CONTACT "The MaskPass project")
set(CPACK_PACKAGE_FILE_NAME
  "maskpass-${PROJECT_VERSION}-llvm${major}-${CMAKE_SYSTEM_PROCESSOR}")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "clang-${major}, llvm-${major}")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS
  "lld-${major}, cmake, python3-numpy, python3-scipy, python3-mpmath, python3-matplotlib")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "gcc-arm-none-eabi, libnewlib-arm-none-eabi")
set(CPACK_SOURCE_IGNORE_FILES "/\\.git/" "/build[^/]*/" "/\\.[a-z]*_cache/" "/__pycache__/")
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
