# This library knows no instruction set, and links none of those below.
maskpass_add_library(CodeGen
  Allocate.cpp
  Assign.cpp
  Dependences.cpp
  DrawAhead.cpp
  Estimate.cpp
  Frame.cpp
  Hazards.cpp
  InstrInfo.cpp
  Labels.cpp
  Liveness.cpp
  LoopNest.cpp
  Lower.cpp
  MachineIR.cpp
  Perturb.cpp
  Polish.cpp
  PoolWords.cpp
  Residue.cpp
  RoutineBuilder.cpp
  Routines.cpp
  Schedule.cpp
  Separate.cpp
  Shuffle.cpp
  Spill.cpp
  Tighten.cpp
  WindowSearch.cpp
  DEPENDS MaskPassGadgets MaskPassLinear MaskPassProgram MaskPassTarget)

add_subdirectory(Portable)
add_subdirectory(Thumb2)
