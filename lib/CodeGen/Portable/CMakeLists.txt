maskpass_add_library(Portable FunctionEmitter.cpp Generator.cpp Operations.cpp
  Portable.cpp DEPENDS MaskPassProgram)
