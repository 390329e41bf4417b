//===- LastRefresh.cpp - Outputs that have a random word to themselves ----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "LastRefresh.h"

#include "../Structure/Randoms.h"

#include "llvm/ADT/DenseSet.h"

using namespace llvm;

namespace maskpass::verify::ranks {
namespace {

using NodeBit = std::pair<NodeId, unsigned>;

NodeBit bitOf(TracedWord W, unsigned Bit) {
  return {W.node(), (Bit + W.rotation()) % 32};
}

/// Through the moves and unions that put a word together.
NodeBit sourceOf(const Trace &Graph, NodeBit At) {
  for (;;) {
    const Node &N = Graph[At.first];
    const auto Has = [&](TracedWord W) { return (Graph.support(W) >> At.second & 1) != 0; };
    if (N.Op == NodeOp::Move && (N.Support >> At.second & 1) != 0)
      At = bitOf(N.A, Graph.Moves[N.B.Flip].sourceOf(At.second));
    else if (N.Op == NodeOp::Xor && Has(N.A) != Has(N.B))
      At = bitOf(Has(N.A) ? N.A : N.B, At.second);
    else
      return At;
  }
}

bool dependsOn(const Trace &Graph, NodeId Word, NodeId Of) {
  SmallDenseSet<NodeId, 16> Seen;
  for (SmallVector<NodeId, 16> Open = {Word}; !Open.empty();) {
    const NodeId Id = Open.pop_back_val();
    if (Id == Of)
      return true;
    if (Id > Of && Seen.insert(Id).second)
      Open.append({Graph[Id].A.node(), Graph[Id].B.node()});
  }
  return false;
}

/// The bit of a random word that is added last to that bit; node 0 if none is.
NodeBit padOf(const Trace &Graph, const Users &Uses, NodeBit At) {
  At = sourceOf(Graph, At);
  const Node &Sum = Graph[At.first];
  // A share that happens to be constant gets the random word itself.
  if (Sum.Op == NodeOp::Random)
    return Uses.count(At.first) <= 2 ? At : NodeBit();
  if (Sum.Op != NodeOp::Xor)
    return {};
  for (const auto &[Pad, Rest] : {std::pair(Sum.A, Sum.B), std::pair(Sum.B, Sum.A)}) {
    const NodeId Id = Pad.node();
    if (Graph[Id].Op != NodeOp::Random || Uses.count(Id) != 2)
      continue;
    const NodeId Other = Uses.first(Id) == At.first ? Uses.second(Id) : Uses.first(Id);
    if (Rest.node() != Id && !dependsOn(Graph, Rest.node(), Other))
      return bitOf(Pad, At.second);
  }
  return {};
}

} // namespace

void acceptLastRefreshes(const Trace &Graph, std::vector<bool> &Stale) {
  if (!is_contained(Stale, true))
    return;
  const Users Uses(Graph);
  DenseSet<NodeBit> Claimed;
  const auto HasOwnPads = [&](const Output &Out) {
    const uint32_t Secret = Out.Written & (Graph.support(Out.Shares[0]) | Graph.support(Out.Shares[1]));
    SmallVector<NodeId, 4> Pads;
    for (unsigned Bit = 0; Bit < 32; ++Bit) {
      if ((Secret >> Bit & 1) == 0)
        continue;
      const NodeBit Pad = padOf(Graph, Uses, bitOf(Out.Shares[1], Bit));
      if (Pad.first == 0 || !Claimed.insert(Pad).second)
        return std::optional<SmallVector<NodeId, 4>>();
      if (!is_contained(Pads, Pad.first))
        Pads.push_back(Pad.first);
    }
    return std::optional(Pads);
  };

  // What the outputs are made of that only the ranks have shown fresh.
  BitVector Taken(Graph.size());
  std::vector<std::optional<SmallVector<NodeId, 4>>> Pads;
  for (const auto &[Out, IsStale] : zip_equal(Graph.Outputs, Stale))
    if (!Pads.emplace_back(HasOwnPads(Out)) && !IsStale)
      Taken.set(Out.Shares[1].node());
  for (NodeId Id = Graph.size() - 1; Id > 0; --Id) {
    if (!Taken[Id])
      continue;
    Taken.set(Graph[Id].A.node());
    Taken.set(Graph[Id].B.node());
  }

  const auto IsTaken = [&](NodeId Pad) { return Taken[Pad]; };
  if (none_of(Pads, [&](const auto &Own) { return Own && any_of(*Own, IsTaken); }))
    for (const auto &[Index, Own] : enumerate(Pads))
      Stale[Index] = Stale[Index] && !Own;
}

BitVector unreadRandoms(const Trace &Graph) {
  BitVector Unread(Graph.size());
  for (NodeId Id = 1; Id < Graph.size(); ++Id) {
    const Node &N = Graph[Id];
    Unread[Id] = N.Op == NodeOp::Random;
    Unread.reset(N.A.node());
    Unread.reset(N.B.node());
  }
  for (const NodeId Id : make_first_range(Graph.StoredShares))
    Unread.reset(Id);
  return Unread;
}

} // namespace maskpass::verify::ranks
