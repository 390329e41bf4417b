maskpass_add_unittest(Compose
  ComposeTest.cpp ../Probing/RandomCircuit.cpp ../Sharing/RandomProgram.cpp
  DEPENDS MaskPassPasses)
