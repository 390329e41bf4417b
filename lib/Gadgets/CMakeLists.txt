maskpass_add_library(Gadgets Aging.cpp Frugal.cpp Gadget.cpp Loops.cpp
  Polynomial.cpp Schemes.cpp Succession.cpp)
maskpass_add_library(GadgetCheck Bilinear.cpp Check.cpp Flawed.cpp
  DEPENDS MaskPassSchemes MaskPassSolver)
