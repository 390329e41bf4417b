maskpass_add_tool(mask-cc
  CompileCommand.cpp FromGcc.cpp MaskedBuild.cpp main.cpp DEPENDS MaskPassTools)
