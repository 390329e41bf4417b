maskpass_add_tool(mask-verify main.cpp Printer.cpp DEPENDS MaskPassVerify)
