maskpass_add_tool(mask-cc
  AbiProbe.cpp DialectCheck.cpp GccFlags.cpp
  CompileCommand.cpp FromGcc.cpp MaskedBuild.cpp main.cpp DEPENDS MaskPassTools)
