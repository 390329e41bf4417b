maskpass_add_library(Verify
  Arguments.cpp Lookup.cpp Proof.cpp Trace.cpp Verify.cpp
  FirstOrder/AnyShape.cpp FirstOrder/Basis.cpp FirstOrder/ByCuts.cpp FirstOrder/Cuts.cpp
  FirstOrder/Elimination.cpp FirstOrder/FirstOrder.cpp FirstOrder/Forms.cpp
  FirstOrder/LiveForms.cpp FirstOrder/LocalCheck.cpp FirstOrder/Pads.cpp
  FirstOrder/Polynomials.cpp FirstOrder/Sampling.cpp
  Linear/Context.cpp Linear/Follow.cpp Linear/Join.cpp Linear/Masks.cpp
  Linear/RankProver.cpp Linear/Sums.cpp Linear/Words.cpp
  Run/Executor.cpp Run/ExecutorCalls.cpp Run/ExecutorData.cpp Run/Flags.cpp
  Run/PointerFields.cpp Run/PublicReads.cpp Run/SymbolicMemory.cpp
  Structure/Composition.cpp Structure/ExactCheck.cpp
  Structure/GadgetProver.cpp Structure/GadgetShape.cpp Structure/Randoms.cpp Structure/Reports.cpp Structure/Roles.cpp
  Structure/Sharings.cpp Structure/SmallGadget.cpp Structure/Structure.cpp
  Structure/Transitions.cpp
  DEPENDS MaskPassBinary MaskPassGadgets MaskPassManifest MaskPassProbing
    MaskPassProgram MaskPassSchemes MaskPassSupport)
