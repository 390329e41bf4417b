maskpass_add_library(Toffoli MaskSpace.cpp PadCheck.cpp PadSearch.cpp Toffoli.cpp
  DEPENDS MaskPassSchemes)
