maskpass_add_library(Probing
  Cache.cpp Checker.cpp Echelon.cpp LeakSearch.cpp Linearize.cpp Operands.cpp
  Optimizer.cpp Placement.cpp Remedies.cpp StaleOutputs.cpp Witness.cpp
  DEPENDS MaskPassCircuit MaskPassSolver)
