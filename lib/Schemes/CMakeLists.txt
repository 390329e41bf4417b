maskpass_add_library(Schemes GadgetUses.cpp Limits.cpp Schemes.cpp
  DEPENDS MaskPassGadgets MaskPassProgram)
