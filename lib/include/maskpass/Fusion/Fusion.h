//===- Fusion.h - Linear regions between batches of gadgets ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A fused block is a list of groups. A region is a group of operations
/// that treat each share alone, and so can be one loop over the shares.
/// Operations are only moved or repeated: every sharing stays as it was proved.
#ifndef MASKPASS_FUSION_FUSION_H
#define MASKPASS_FUSION_FUSION_H

#include "maskpass/Program/Program.h"

namespace maskpass {

/// The pass `fuse`. Gives each block its form, and orders it in groups.
llvm::Error fuse(Program &P);

struct Group {
  enum Kind : uint8_t { Public, Region, Gadget };
  Kind What = Public;
  /// In order. A product may be followed by an XOR that its gadget takes in.
  std::vector<ValueId> Insts;
  /// The secrets that come from other groups; for a gadget, its operands.
  std::vector<ValueId> Reads;
  GadgetCall Call;
  /// Of a region in a rolled block: the shares that each pass of its loop
  /// takes.
  unsigned Copies = 1;

  /// Of a gadget.
  ValueId result() const { return Insts.back(); }
};

/// By block.
using FunctionGroups = std::vector<std::vector<Group>>;

/// Refuses what fuse() could not have made.
llvm::Expected<FunctionGroups> groupsOf(const Program &P, const Function &F);

/// Sets Group::Copies in the groups of each function, within the code budget.
void chooseCopies(const Program &P, llvm::MutableArrayRef<FunctionGroups> All);

/// Whether F has an Op::Field. Such a function is one gadget, and is not fused.
bool hasFieldOperation(const Function &F);

} // namespace maskpass

#endif
