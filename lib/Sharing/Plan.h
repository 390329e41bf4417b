//===- Plan.h - The groups and storage of a function ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A block is either unrolled, with each share a word and the gadgets
/// inline, or rolled, with loops over arrays of adjacent shares and gadget
/// calls. If any block is rolled, secrets pass between blocks in arrays.
#ifndef MASKPASS_LIB_SHARING_PLAN_H
#define MASKPASS_LIB_SHARING_PLAN_H

#include "maskpass/Fusion/Fusion.h"

namespace maskpass {

constexpr uint32_t NoArray = ~0u;

struct FunctionPlan {
  FunctionGroups Groups;
  /// For each value, the array that holds it. That of a declassified value is
  /// its gadget's scratch.
  std::vector<uint32_t> ArrayOf;
  uint32_t Arrays = 0;
};

/// Gives arrays to the values that need them. Values share an array if their
/// lives do not overlap, and edges copy as little as they can.
void assignArrays(const Function &F, FunctionPlan &Plan);

/// F at the shared level. Its arrays get the regions from FirstRegion on.
Function expand(Program &P, const Function &F, const FunctionPlan &Plan,
                uint32_t FirstRegion);

/// The same for a function with linear masks, which needs no plan.
Function expandGates(Program &P, const Function &F);

} // namespace maskpass

#endif
