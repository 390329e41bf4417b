maskpass_add_unittest(Gadgets FrugalTest.cpp GadgetTest.cpp LoopsTest.cpp
  DEPENDS MaskPassGadgetCheck)
