//===- LastRefresh.cpp - Outputs that have a random word to themselves ----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "LastRefresh.h"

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
    const auto Has = [&](TracedWord W) {
      return (Graph.support(W) >> At.second & 1) != 0;
    };
    if (N.Op == NodeOp::Move && (N.Support >> At.second & 1) != 0)
      At = bitOf(N.A, Graph.Moves[N.B.Flip].sourceOf(At.second));
    else if (N.Op == NodeOp::Xor && Has(N.A) != Has(N.B))
      At = bitOf(Has(N.A) ? N.A : N.B, At.second);
    else
      return At;
  }
}

/// Takes the bits of the outputs in the order in which they were computed.
class PadSearch {
public:
  explicit PadSearch(const Trace &Graph) : Graph(Graph), Marked(Graph.size()) {
    for (const auto &[Id, Index] : Graph.StoredShares)
      if (Index == 1)
        Stored.push_back(Id);
    sort(Stored, std::greater<>());
  }

  /// A random word with a bit in its sum that no earlier bit has; 0 if none.
  NodeId padOf(NodeBit At) {
    Terms.clear();
    expand(At, MaxDepth);
    NodeId Pad = 0;
    for (const NodeBit &Each : Terms)
      if (Seen.insert(Each).second && !Marked[Each.first])
        Pad = std::max(Pad, Each.first);
    return Pad;
  }

  /// Marks all that a word may be made of.
  void mark(NodeId Word) {
    for (SmallVector<NodeId> Open = {Word}; !Open.empty();) {
      const NodeId Id = Open.pop_back_val();
      if (Marked[Id])
        continue;
      Marked.set(Id);
      const Node &N = Graph[Id];
      Open.append({N.A.node(), N.B.node()});
      if (N.Op == NodeOp::Carried && Graph.Carried[N.A.Flip].MayBeRecent)
        while (!Stored.empty() && Stored.back() < Id)
          Open.push_back(Stored.pop_back_val());
    }
  }
  bool isMarked(NodeId Id) const { return Marked[Id]; }

private:
  static constexpr unsigned MaxDepth = 3;

  void expand(NodeBit At, unsigned Depth) {
    At = sourceOf(Graph, At);
    const Node &N = Graph[At.first];
    if ((N.Support >> At.second & 1) == 0)
      return;
    if (N.Op == NodeOp::Random) {
      if (!Terms.erase(At))
        Terms.insert(At);
    } else if (N.Op == NodeOp::Xor && Depth != 0) {
      expand(bitOf(N.A, At.second), Depth - 1);
      expand(bitOf(N.B, At.second), Depth - 1);
    } else {
      mark(At.first);
    }
  }

  const Trace &Graph;
  BitVector Marked;
  DenseSet<NodeBit> Seen;
  std::set<NodeBit> Terms;
  /// The stored words of share 1 that are not marked yet, the earliest last.
  SmallVector<NodeId> Stored;
};

} // namespace

void acceptLastRefreshes(const Trace &Graph, std::vector<bool> &Stale) {
  if (!is_contained(Stale, true))
    return;
  std::vector<std::pair<NodeBit, size_t>> Bits;
  for (const auto &[Index, Out] : enumerate(Graph.Outputs))
    for (uint32_t Left = Out.Written & (Graph.support(Out.Shares[0]) |
                                        Graph.support(Out.Shares[1]));
         Left != 0; Left &= Left - 1)
      Bits.emplace_back(
          sourceOf(Graph, bitOf(Out.Shares[1], countr_zero(Left))), Index);
  sort(Bits);

  PadSearch Search(Graph);
  BitVector Unpadded(Stale.size());
  std::set<NodeId> Needed;
  for (const auto &[At, Index] : Bits) {
    const NodeId Pad = Search.padOf(At);
    Unpadded[Index] = Unpadded[Index] || Pad == 0;
    if (Pad != 0 && Stale[Index])
      Needed.insert(Pad);
  }
  // An output that only the ranks show fresh must not rely on the same words.
  PadSearch ByRanks(Graph);
  for (const unsigned Index : Unpadded.set_bits())
    if (!Stale[Index])
      ByRanks.mark(Graph.Outputs[Index].Shares[1].node());
  if (none_of(Needed, [&](NodeId Pad) { return ByRanks.isMarked(Pad); }))
    for (const size_t Index : seq(Stale.size()))
      Stale[Index] = Stale[Index] && Unpadded[Index];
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
