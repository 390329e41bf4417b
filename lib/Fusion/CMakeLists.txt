maskpass_add_library(Fusion
  Boundary.cpp Fusion.cpp Graph.cpp Grouping.cpp Groups.cpp LoopCopies.cpp MinCut.cpp
  Progress.cpp RegionOrder.cpp Unrolling.cpp
  DEPENDS MaskPassSchemes MaskPassTarget)
