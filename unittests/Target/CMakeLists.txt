maskpass_add_unittest(Target TargetTest.cpp DEPENDS MaskPassTarget)
