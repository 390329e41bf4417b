maskpass_add_library(Tables
  BitCircuit.cpp
  CommonXors.cpp
  Decomposition.cpp
  FewestProducts.cpp
  Field.cpp
  FieldCircuit.cpp
  Inversion.cpp
  Peeling.cpp
  TruthTable.cpp
  Wiring.cpp
  DEPENDS MaskPassSolver)
