maskpass_add_library(Probing
  Cache.cpp Checker.cpp Echelon.cpp Linearize.cpp Operands.cpp Optimizer.cpp
  Placement.cpp Remedies.cpp Search.cpp StaleOutputs.cpp Witness.cpp
  Compose/Compose.cpp Compose/Flatten.cpp Compose/GateWriter.cpp
  Compose/Insertion.cpp Compose/Memory.cpp Compose/OutputPlan.cpp
  Compose/PlanAllOutputs.cpp Compose/PlanStaleOutputs.cpp Compose/Word.cpp
  DEPENDS MaskPassCircuit MaskPassGadgets MaskPassProgram MaskPassSolver)
