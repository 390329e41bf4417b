maskpass_add_library(Sharing
  Arrays.cpp Expansion.cpp FewerRandoms.cpp FieldGadgets.cpp FieldWords.cpp
  Kernels.cpp Plan.cpp Regions.cpp Schemes.cpp Sharing.cpp Sliced.cpp
  SlicedWords.cpp Steps.cpp Writer.cpp
  DEPENDS MaskPassFusion MaskPassSchemes MaskPassTables MaskPassToffoli)
