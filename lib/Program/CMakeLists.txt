maskpass_add_library(Program
  BitMoves.cpp
  Builder.cpp
  DeadCode.cpp
  Interpreter.cpp
  Program.cpp
  Rewriter.cpp
  Signature.cpp
  Simplify.cpp
  Text/FunctionParser.cpp
  Text/Names.cpp
  Text/Parser.cpp
  Text/Printer.cpp
  Text/Reader.cpp
  Verifier/Functions.cpp
  Verifier/Instructions.cpp
  Verifier/Verifier.cpp
  DEPENDS MaskPassSupport)
