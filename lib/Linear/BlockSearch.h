//===- BlockSearch.h - One attempt at the masks of a block ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_LINEAR_BLOCKSEARCH_H
#define MASKPASS_LIB_LINEAR_BLOCKSEARCH_H

#include "Sharings.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace maskpass::linear {

/// A function whose blocks are being copied, in order. The copies are new
/// values of the same function; the old ones stay as they are.
struct Rewrite {
  Rewrite(Function &F, bool IsEntry, llvm::ArrayRef<ValueId> DeclaredPlain);

  Function &F;
  Sharings Of;
  // By old value.
  std::vector<ValueId> Copies;
  std::vector<BlockId> Home;
  std::vector<unsigned> Uses;
  llvm::BitVector StartsRound;
  /// The instructions of its own block that read it.
  std::vector<llvm::SmallVector<ValueId, 2>> Readers;
};

struct Tally {
  unsigned Gates = 0, Remasks = 0, Draws = 0;
  /// Of the remasks and draws, roughly.
  unsigned Cycles = 0;
};

class BlockSearch {
public:
  /// Attempt 0 takes the best mask each time, and the others stray from that.
  BlockSearch(Rewrite &R, BlockId Id, unsigned Attempt);

  /// Appends values to the function, but leaves the block itself as it is.
  Block run();

  Tally Spent;

private:
  using Test = llvm::function_ref<bool(const Form &)>;
  using Values = llvm::SmallVector<ValueId, 8>;

  // BlockSearch.cpp
  ValueId emit(Inst I);
  ValueId emit(Op Code, llvm::ArrayRef<ValueId> Args);
  ValueId copyOf(ValueId Old);
  bool waitsForTarget(ValueId Old) const;
  ValueId plainCopyOf(ValueId Old);
  ValueId latestCopyOf(ValueId Old);
  void noteRemasked(ValueId Old, ValueId New);
  ValueId rewrite(ValueId Old);
  ValueId rewriteXor(ValueId Old);
  ValueId rewriteStore(ValueId Old);
  ValueId addProduct(ValueId Waiting, ValueId OldTarget, ValueId Result);
  ValueId gate(ValueId Product, ValueId OldTarget, ValueId Result);
  std::pair<ValueId, ValueId> operandsOf(ValueId Product);
  void rewriteEdge(Edge &E);

  // Candidates.cpp
  ValueId draw();
  Values partnersOf(ValueId Old) const;
  ValueId chooseMask(const Form &Base, Test Suits,
                     llvm::ArrayRef<ValueId> Partners);
  ValueId remask(ValueId V, Test Suits, llvm::ArrayRef<ValueId> Partners = {});
  ValueId remaskBy(ValueId V, ValueId Zero);
  ValueId remaskInto(WideSpan &Masks, ValueId V, unsigned Bits);

  Rewrite &R;
  Function &F;
  Sharings &Of;
  const BlockId Id;
  const unsigned Attempt;
  Block Out;
  LocId Loc = 0;
  /// Values whose masks may be used, as they were last read or written.
  std::vector<ValueId> Recent;
  /// By old value: its copy under another mask, and its copy made plain.
  llvm::DenseMap<ValueId, ValueId> Remasked, Refreshed;
  WideSpan Outputs;
  uint64_t Choices = 0;
};

} // namespace maskpass::linear

#endif
