# It links no back end: the machine layer has to do without.
maskpass_add_unittest(CodeGen LowerTest.cpp ToyCore.cpp ToyEmulator.cpp
  DEPENDS MaskPassCodeGen)
