//===- LoopNest.h - The loops of selected code ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_CODEGEN_LOOPNEST_H
#define MASKPASS_LIB_CODEGEN_LOOPNEST_H

#include "maskpass/CodeGen/InstrInfo.h"

#include <optional>
#include <vector>

namespace maskpass::codegen {

/// Of a function in reverse post-order. A loop goes by the name of its header.
class LoopNest {
public:
  LoopNest(const MFunction &F, const InstrInfo &Isa);

  struct Loop {
    /// Where the only edge into it, and the only edge back, come from; or None.
    BlockId Before = None, Latch = None;
    /// The loop around it, or None.
    BlockId Parent = None;
    /// At most how often its header runs, if a test of a counter decides that.
    std::optional<uint32_t> Passes;
    /// Whether that test is the latch's.
    bool CountsAtLatch = false;
  };

  /// False if a cycle has two ways in. Then no loop is known.
  bool isReducible() const { return Reducible; }
  bool isHeader(BlockId Id) const { return Innermost[Id] == Id; }
  const Loop &operator[](BlockId Header) const { return Loops[Header]; }
  /// None outside every loop.
  BlockId loopOf(BlockId Id) const { return Innermost[Id]; }
  /// The function itself, None, contains every block.
  bool contains(BlockId Header, BlockId Id) const;
  bool dominates(BlockId First, BlockId Second) const;
  /// Whether a pass of Header's loop that has run First goes on to Second,
  /// unless it traps or leaves the loop.
  bool leadsTo(BlockId Header, BlockId First, BlockId Second) const;

private:
  /// Root + Offset. A constant has no root.
  struct Sum {
    VReg Root;
    uint32_t Offset;
  };

  void findDominators();
  void findLoop(BlockId Header);
  void findSteps(const InstrInfo &Isa);
  std::optional<uint32_t> passesUntilExit(BlockId Header, BlockId Id) const;

  const MFunction &F;
  std::vector<llvm::SmallVector<BlockId, 2>> Predecessors;
  std::vector<BlockId> Dominator, Innermost;
  std::vector<Loop> Loops;
  /// Each value in terms of the earliest one that it is a constant away from.
  std::vector<Sum> Steps;
  bool Reducible = true;
};

/// The first of B's edges that leads to To.
MEdge &edgeTo(MBlock &B, BlockId To);
const MEdge &edgeTo(const MBlock &B, BlockId To);

} // namespace maskpass::codegen

#endif
