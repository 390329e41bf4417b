maskpass_add_library(Schemes Limits.cpp Schemes.cpp
  DEPENDS MaskPassGadgets MaskPassSupport)
