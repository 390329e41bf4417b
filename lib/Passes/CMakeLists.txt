maskpass_add_library(Passes PassList.cpp Passes.cpp
  DEPENDS MaskPassLegalize MaskPassProbing MaskPassSchemes MaskPassSharing)
