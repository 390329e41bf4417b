//===- Graph.h - What must come before what in a block --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FUSION_GRAPH_H
#define MASKPASS_LIB_FUSION_GRAPH_H
#include "Grouping.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"

#include <map>

namespace maskpass {

/// Nodes are numbered in an order in which they could run.
using NodeId = uint32_t;

struct Node {
  enum Kind : uint8_t {
    /// A secret from outside the block.
    Input,
    Public,
    Linear,
    /// Public, but ordered after a share access, so it ends a region.
    Fence,
    Gadget,
  };
  Kind What = Public;
  ValueId Value = NoValue;
  bool Escapes = false;
  /// The secrets it reads, seen through repeated operations, and its readers.
  llvm::SmallVector<NodeId, 2> Operands, Users;
  /// The same, with public operands and the order of memory.
  llvm::SmallVector<NodeId, 3> Before, After;

  bool endsRegion() const { return What >= Fence; }
};

class Graph {
public:
  /// With Repeat, a shift or NOT that only linear operations use gets no node.
  Graph(const Function &F, const Block &B, const llvm::BitVector &Escaping,
        bool Repeat);

  const Node &operator[](NodeId N) const { return Nodes[N]; }
  NodeId size() const { return Nodes.size(); }
  bool isRepeated(ValueId V) const { return Repeated.contains(V); }

private:
  void findRepeated(const Block &B);
  NodeId add(Node::Kind What, ValueId V);
  void addInst(ValueId V);
  void order(NodeId First, NodeId Second);
  void orderAccess(NodeId N);

  const Function &F;
  const llvm::BitVector &Escaping;
  std::vector<Node> Nodes;
  llvm::DenseMap<ValueId, NodeId> NodeOf;
  llvm::DenseSet<ValueId> Repeated;

  /// Accesses to one region since the last that is ordered against all.
  struct Accesses {
    std::optional<NodeId> Barrier;
    std::vector<NodeId> Since;
  };
  std::map<uint32_t, Accesses> Regions;
  std::optional<NodeId> LastCall;
};

} // namespace maskpass

#endif
