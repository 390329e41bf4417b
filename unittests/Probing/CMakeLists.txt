maskpass_add_unittest(Probing
  CheckerTest.cpp Definition.cpp Exhaustive.cpp ExhaustiveTest.cpp
  PlacementTest.cpp RandomCircuit.cpp
  DEPENDS MaskPassGadgets MaskPassProbing)
