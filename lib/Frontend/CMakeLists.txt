file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *.cpp)
maskpass_add_library(Frontend ${sources} DEPENDS MaskPassProgram MaskPassTarget)
target_include_directories(MaskPassFrontend PRIVATE .)
