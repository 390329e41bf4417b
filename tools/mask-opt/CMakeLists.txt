maskpass_add_tool(mask-opt TextFile.cpp main.cpp
  DEPENDS MaskPassPasses MaskPassThumb2)
