//===- RegionOrder.cpp - The order within a region ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Depth first from each result, and whatever ends the life of a word
/// follows at once. Then two words are live at a time here, not four:
///
///   a = load; b = load; c = load; d = load;  -->  a = load; b = load;
///   store a ^ b; store c ^ d                      store a ^ b; c = load; ...

#include "Progress.h"

using namespace llvm;

namespace maskpass {
namespace {

class RegionOrder {
public:
  RegionOrder(const Progress &So, const NodeSet &Region);
  std::vector<NodeId> run();

private:
  void placeWithOperands(NodeId Root);
  void place(NodeId N);
  bool endsALife(NodeId N) const;

  const Graph &G;
  std::vector<NodeId> Members, Order;
  /// For each node that is still to be placed, how many must precede it.
  DenseMap<NodeId, unsigned> Waiting;
  /// For each word, its readers that are still to be placed.
  DenseMap<NodeId, SmallVector<NodeId, 2>> Readers;
  DenseSet<NodeId> Live;
};

RegionOrder::RegionOrder(const Progress &So, const NodeSet &Region) : G(So.G) {
  copy_if(Region, std::back_inserter(Members),
          [&](NodeId N) { return G[N].What == Node::Linear; });
  sort(Members);
  for (NodeId N : Members) {
    const unsigned Count = count_if(
        G[N].Before, [&](NodeId Earlier) { return Waiting.contains(Earlier); });
    Waiting[N] = Count;
    for (NodeId Operand : G[N].Operands)
      Readers[Operand].push_back(N);
  }
}

bool RegionOrder::endsALife(NodeId N) const {
  auto Found = Waiting.find(N);
  if (Found == Waiting.end() || Found->second)
    return false;
  // An operand from outside is in no register until it is first read.
  int Growth = Readers.contains(N);
  for (NodeId Operand : G[N].Operands) {
    const bool Last = Readers.find(Operand)->second.size() == 1;
    Growth += Live.contains(Operand) ? -Last : !Last;
  }
  return Growth <= 0;
}

void RegionOrder::place(NodeId First) {
  constexpr size_t MaxReadersSeen = 8;
  SmallVector<NodeId> Work = {First};
  while (!Work.empty()) {
    const NodeId N = Work.pop_back_val();
    if (N != First && !endsALife(N))
      continue;
    if (!Waiting.erase(N))
      continue;
    Order.push_back(N);
    Live.insert(N);
    for (NodeId Later : G[N].After)
      if (auto Found = Waiting.find(Later); Found != Waiting.end())
        --Found->second;
    for (NodeId Operand : G[N].Operands) {
      SmallVector<NodeId, 2> &Left = Readers[Operand];
      Left.erase(find(Left, N));
      Live.insert(Operand);
      if (Left.size() == 1)
        Work.push_back(Left[0]);
    }
    if (auto Found = Readers.find(N); Found != Readers.end())
      append_range(Work,
                   reverse(ArrayRef(Found->second).take_front(MaxReadersSeen)));
  }
}

void RegionOrder::placeWithOperands(NodeId Root) {
  SmallVector<NodeId> Stack = {Root};
  while (!Stack.empty()) {
    const NodeId N = Stack.back();
    auto Found = Waiting.find(N);
    if (Found == Waiting.end()) {
      Stack.pop_back();
    } else if (!Found->second) {
      place(N);
    } else {
      // The deeper operand goes first, so that a load waits for nothing.
      const size_t Start = Stack.size();
      append_range(Stack, reverse(G[N].Before));
      std::stable_partition(Stack.begin() + Start, Stack.end(),
                            [&](NodeId M) { return G[M].Operands.empty(); });
    }
  }
}

std::vector<NodeId> RegionOrder::run() {
  for (NodeId N : Members)
    if (!Readers.contains(N))
      placeWithOperands(N);
  return std::move(Order);
}

} // namespace

std::vector<NodeId> orderRegion(const Progress &So, const NodeSet &Region) {
  return RegionOrder(So, Region).run();
}

} // namespace maskpass
