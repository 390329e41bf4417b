//===- Rules.h - The parts of the verifier --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A function that returns a string gives the cause, or nothing if the
/// rules hold.
#ifndef MASKPASS_LIB_PROGRAM_VERIFIER_RULES_H
#define MASKPASS_LIB_PROGRAM_VERIFIER_RULES_H

#include "maskpass/Program/Verifier.h"

namespace maskpass::verifier {

inline bool isLocation(const Program &P, LocId Loc) {
  return !Loc || Loc < P.Locations.size();
}

/// The graph, the definitions and uses, and every instruction (Functions.cpp).
std::optional<Malformation> checkFunction(const Program &P, size_t Index);

/// A leaf, parameter or instruction whose operands exist (Instructions.cpp).
std::string checkValue(const Program &P, const Function &F, ValueId V);

} // namespace maskpass::verifier

#endif
