maskpass_add_library(Target Costs.cpp DEPENDS MaskPassSupport)
