maskpass_add_library(Manifest Manifest.cpp DEPENDS MaskPassProgram)
