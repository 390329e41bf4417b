//===- Assign.h - Registers and spill words for a block -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The second half of allocating a block, and the moves on its edges.
#ifndef MASKPASS_LIB_CODEGEN_ASSIGN_H
#define MASKPASS_LIB_CODEGEN_ASSIGN_H

#include "Spill.h"

namespace maskpass::codegen {

/// Where a value is: in a register, in a spill word, or in both.
struct Home {
  VReg Value = None;
  Reg R = NoReg;
  uint32_t Slot = None;
};
using Homes = std::vector<Home>;

/// The spill words of a function. In the transition model each takes values of
/// one kind only, so that most stores overwrite nothing harmful.
class SpillWords {
public:
  SpillWords(const MFunction &F, bool ByKind) : F(&F), ByKind(ByKind) {}

  size_t size() const { return Kinds.size(); }
  /// Makes every word free, apart from those that Taken names.
  void reset(std::initializer_list<const Homes *> Taken);
  uint32_t take(VReg For);
  /// The free words that take() chooses from, the next one last.
  std::vector<uint32_t> &freeFor(VReg V) { return Free[kindOf(V)]; }
  void release(uint32_t Slot) { Free[Kinds[Slot]].push_back(Slot); }
  bool suits(uint32_t Slot, VReg V) const { return Kinds[Slot] == kindOf(V); }

private:
  uint32_t kindOf(VReg V) const;

  const MFunction *F;
  bool ByKind;
  std::vector<uint32_t> Kinds;
  llvm::DenseMap<uint32_t, std::vector<uint32_t>> Free;
};

/// Fills in the registers and spill words of Block's code, starting from Entry,
/// and returns where the wanted values end up. That is at Hints if possible.
Homes assign(const AllocationContext &Context, SpilledBlock &Block,
             const Boundary &Ends, const Homes &Entry, const Homes &Hints,
             SpillWords &Words);

/// Appends the code that takes values from From to To, all at once. Any other
/// register may be overwritten, and so may the words that are free in Words.
void shuffle(const AllocationContext &Context, const Homes &From,
             const Homes &To, SpillWords &Words, std::vector<MInst> &Code);

} // namespace maskpass::codegen

#endif
