//===- InputSearch.h - Compares one entry on many inputs ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TOOLS_MASK_SIM_COMPARE_INPUTSEARCH_H
#define MASKPASS_TOOLS_MASK_SIM_COMPARE_INPUTSEARCH_H

#include "MaskedRun.h"

namespace maskpass::sim::compare {

/// An input on which the masked code is wrong.
struct Counterexample {
  Input In;
  Placement Where;
  Through Way;
  PlainRun Plain;
  MaskedRun Masked;
};

struct Findings {
  /// Inputs that gave equal results, and how many of them also did so in place
  /// and through the drop-in.
  uint64_t Equal = 0, InPlace = 0, DropIn = 0;
  /// Runs in which some bytes had no value to compare with.
  uint64_t Unspecified = 0;
  /// Runs that are no evidence, by what the plain code did.
  std::map<std::string, uint64_t> Discarded;
  unsigned Outcomes = 0;
  /// Pairs of a branch's site and an outcome.
  std::vector<std::pair<unsigned, unsigned>> Unreached;
  std::optional<Counterexample> Wrong;
  /// Why there is no verdict, if there is none.
  std::string Undecided;
};

/// Compares Options::Compare.Count inputs, and then any more that reach a new
/// branch.
Findings search(const Bench &B, const Options &O);

} // namespace maskpass::sim::compare

#endif
