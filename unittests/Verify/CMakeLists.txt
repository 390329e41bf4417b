maskpass_add_unittest(Verify MadeUpCore.cpp MadeUpCoreTest.cpp SmallGadgetTest.cpp
  DEPENDS MaskPassVerify MaskPassGadgetCheck)
