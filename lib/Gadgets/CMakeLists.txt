maskpass_add_library(Gadgets
  Aging.cpp FieldGadgets.cpp Frugal.cpp Gadget.cpp Loops.cpp Orders.cpp
  Polynomial.cpp ProbeSets.cpp Schemes.cpp Succession.cpp)
maskpass_add_library(GadgetCheck
  Bilinear.cpp Check.cpp FieldCheck.cpp Flawed.cpp LinearCheck.cpp
  DEPENDS MaskPassSchemes MaskPassSolver)
