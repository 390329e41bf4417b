//===- Fusion.h - Linear regions between batches of gadgets ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Orders a legal block as steps. A region is a run of operations that
/// treat each share alone, and so can be one loop over the shares. Operations
/// are only moved or repeated: every sharing stays as the checker proved it.
#ifndef MASKPASS_FUSION_FUSION_H
#define MASKPASS_FUSION_FUSION_H

#include "maskpass/Gadgets/Gadget.h"
#include "maskpass/Program/Program.h"

#include "llvm/ADT/BitVector.h"

namespace maskpass {

struct Step {
  enum Kind : uint8_t { Public, Region, Gadget };
  Kind What = Public;
  /// In order. For a gadget, its result alone. A shift or NOT that is cheaper
  /// to repeat than to keep stands in every region that uses it.
  std::vector<ValueId> Insts;
  /// The secrets that come from other steps; for a gadget, its operands.
  std::vector<ValueId> Reads;
  GadgetCall Call;
};

using Schedule = std::vector<Step>;

struct FusionOptions {
  /// Shares stay in registers from one step to the next, if there is room.
  bool InRegisters = false;
  /// A batch takes the independent ones among this many next gadgets.
  unsigned Window = 1;
  /// Off gives each linear operation a region of its own.
  bool Fuse = true;
};

/// Whether I is a shift or NOT of a secret that Thumb-2 folds into its user.
bool isFree(const Function &F, const Inst &I);

/// For each bit of a result, the bit of the operand that it copies, or -1.
using BitMove = std::array<int, 32>;
/// That of a shift, rotation, swap or AND whose second operand is Amount.
BitMove moveOf(Op Code, uint32_t Amount);

/// The values that an edge or another block uses.
llvm::BitVector escapingValues(const Function &F);

Schedule fuse(const Function &F, const Block &B,
              const llvm::BitVector &Escaping, FusionOptions Options);

} // namespace maskpass

#endif
