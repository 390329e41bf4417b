maskpass_add_library(Compose
  Compose.cpp FewerRandoms.cpp FlatMemory.cpp Flatten.cpp FlatValue.cpp
  GateWriter.cpp Insertion.cpp OutputPlan.cpp PlanAllOutputs.cpp
  PlanStaleOutputs.cpp Prove.cpp
  DEPENDS MaskPassLinear MaskPassProbing MaskPassSchemes MaskPassTarget
    MaskPassToffoli)
