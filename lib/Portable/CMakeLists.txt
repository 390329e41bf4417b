maskpass_add_library(Portable FunctionEmitter.cpp Generator.cpp Portable.cpp
  DEPENDS MaskPassSharing)
