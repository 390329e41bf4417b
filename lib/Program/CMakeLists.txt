maskpass_add_library(Program
  BitMoves.cpp
  Builder.cpp
  DeadCode.cpp
  Interpreter.cpp
  Printer.cpp
  Program.cpp
  Rewriter.cpp
  Signature.cpp
  Simplify.cpp
  DEPENDS MaskPassSupport)
