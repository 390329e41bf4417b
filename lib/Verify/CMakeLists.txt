maskpass_add_library(Verify
  Arguments.cpp Proof.cpp Trace.cpp Verify.cpp
  FirstOrder/AnyShape.cpp FirstOrder/Basis.cpp FirstOrder/ByCuts.cpp FirstOrder/Cuts.cpp
  FirstOrder/Elimination.cpp FirstOrder/FirstOrder.cpp FirstOrder/Forms.cpp
  FirstOrder/LiveForms.cpp FirstOrder/LocalCheck.cpp FirstOrder/Pads.cpp
  FirstOrder/Polynomials.cpp FirstOrder/Sampling.cpp
  Run/Machine.cpp Run/MachineCalls.cpp Run/MachineData.cpp Run/Memory.cpp
  Run/MemoryPointers.cpp Run/PublicReads.cpp
  Structure/Composition.cpp Structure/ExactCheck.cpp
  Structure/GadgetShape.cpp Structure/Randoms.cpp Structure/Roles.cpp
  Structure/Sharings.cpp Structure/SmallGadget.cpp Structure/Structure.cpp
  Structure/Transitions.cpp
  DEPENDS MaskPassBinary MaskPassGadgets MaskPassManifest MaskPassProbing)
