//===- Regions.h - What each branch decides -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_PLUGIN_DROPIN_REGIONS_H
#define MASKPASS_LIB_PLUGIN_DROPIN_REGIONS_H

#include "maskpass/Program/Program.h"

namespace maskpass::dropin {

/// A fork is a branch, or a block from which the function never ends. Its join
/// is the first block that all paths from it go through, and its region is what
/// they may pass before that.
class Regions {
public:
  explicit Regions(const Function &F);

  /// Stands for the end of the function.
  BlockId exit() const { return F.Blocks.size(); }
  bool isEndless(BlockId B) const { return Endless[B]; }
  bool isFork(BlockId B) const {
    return F.Blocks[B].Ends == Block::Branch || Endless[B];
  }
  BlockId join(BlockId Fork) const { return Joins[Fork]; }
  llvm::ArrayRef<BlockId> region(BlockId Fork) const { return Inside[Fork]; }
  /// The forks whose regions hold B, in ascending order.
  llvm::ArrayRef<BlockId> deciders(BlockId B) const { return Deciders[B]; }
  /// Whether this arm can get back to Fork or before it, short of the join.
  bool loopsBack(BlockId Fork, unsigned Arm) const;
  /// Whether each way from Fork to itself passes Through, or the join.
  bool cyclesThrough(BlockId Fork, BlockId Through) const;
  /// Whether To may run after From has ended.
  bool mayFollow(BlockId From, BlockId To) const {
    return Earliest[From] <= To;
  }

private:
  void findJoins();
  std::vector<BlockId> reach(llvm::ArrayRef<Edge> Starts,
                             llvm::ArrayRef<BlockId> Stops) const;

  const Function &F;
  std::vector<bool> Endless;
  std::vector<BlockId> Joins, Earliest;
  std::vector<std::vector<BlockId>> Inside, Deciders;
};

} // namespace maskpass::dropin

#endif
