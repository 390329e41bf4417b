maskpass_add_unittest(Verify MadeUpCore.cpp MadeUpCoreTest.cpp NeighboursTest.cpp SmallGadgetTest.cpp
  DEPENDS MaskPassVerify MaskPassGadgetCheck)
