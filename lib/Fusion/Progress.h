//===- Progress.h - How far a block has been scheduled --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FUSION_PROGRESS_H
#define MASKPASS_LIB_FUSION_PROGRESS_H
#include "Graph.h"

#include "maskpass/Target/Costs.h"

#include "llvm/ADT/SetVector.h"

namespace maskpass {

using NodeSet = llvm::SetVector<NodeId, std::vector<NodeId>>;

class Progress {
public:
  explicit Progress(const Graph &G);

  bool isDone(NodeId N) const { return Done[N]; }
  /// Whether no gadget or fence before N remains.
  bool isReady(NodeId N) const { return !Blockers[N]; }
  unsigned usersLeft(NodeId N) const { return UsersLeft[N]; }
  void finish(NodeId N);

  /// Adds N and all that remains before it to Set, unless that would take Set
  /// beyond Limit.
  bool gather(NodeId N, NodeSet &Set, size_t Limit = SIZE_MAX) const;

  const Graph &G;

private:
  void release(NodeId N);

  llvm::BitVector Done;
  std::vector<uint32_t> Blockers, UsersLeft;
};

struct CutRules {
  /// Shares stay in registers from one group to the next, if there is room.
  bool InRegisters = false;
  MaskingCosts::Crossing Cost = {};
};

/// Adds to Region, which holds what Batch needs, the operations that are
/// better done now than later. Recent is what the last batch touched.
void extendRegion(const Progress &So, NodeSet &Region,
                  llvm::ArrayRef<NodeId> Batch, const NodeSet &Recent,
                  const CutRules &Rules);

/// The linear nodes of Region, in an order that keeps few words live.
std::vector<NodeId> orderRegion(const Progress &So, const NodeSet &Region);

} // namespace maskpass

#endif
