maskpass_add_unittest(Sharing
  FieldTest.cpp KernelTest.cpp LeakageTest.cpp RandomProgram.cpp SharingTest.cpp
  DEPENDS MaskPassPasses)
