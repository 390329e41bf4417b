//===- Grouping.h - The parts of the pass fuse ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FUSION_GROUPING_H
#define MASKPASS_LIB_FUSION_GROUPING_H

#include "maskpass/Fusion/Fusion.h"

#include "llvm/ADT/BitVector.h"

namespace maskpass {

// Groups.cpp.
Group groupOf(const Function &F, std::vector<ValueId> Insts);
/// An estimate for G as a loop over the shares, or as a call.
uint64_t rolledInstructions(const Function &F, const Group &G);
/// Beyond this the operands of one product overflow the registers.
unsigned maxUnrolledShares(const Program &P);
/// A loop over the shares can tell neither their ages nor their rotations.
bool mustBeUnrolled(const Program &P, const Function &F);

/// Whether I is a shift or NOT of a secret that Thumb-2 folds into its user.
bool isFree(const Function &F, const Inst &I);

/// The groups of B in this form (Grouping.cpp). A free operation that is
/// cheaper to repeat than to keep stands in every region that uses it.
std::vector<Group> chooseGroups(const Program &P, const Function &F,
                                const Block &B, const llvm::BitVector &Escaping,
                                BlockForm Form);

/// Sets each Block::Form, and may split a block (Unrolling.cpp). Returns the
/// groups by function and block, which are right for the rolled blocks.
std::vector<FunctionGroups> chooseForms(Program &P);

} // namespace maskpass

#endif
