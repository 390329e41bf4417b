//===- Survey.cpp - Learns which words are dead where paths join ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Survey.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace maskpass::verify::ranks {

void Survey::note(uint32_t Number, Fate Ahead) {
  for (SmallVector<uint32_t> Work = {Number}; !Work.empty();) {
    Passage &Next = Passages[Work.pop_back_val()];
    if (Next.Ahead >= Ahead)
      continue;
    Next.Ahead = Ahead;
    append_range(Work, Next.Earlier);
  }
}

std::vector<Meaning> Survey::close(const Trace &Segment,
                                   ArrayRef<NodeId> Live) {
  std::vector<Fate> Fates(Segment.size(), Fate::Dead);
  const auto Raise = [&](NodeId Id, Fate To) {
    Fates[Id] = std::max(Fates[Id], To);
  };
  for (const Transition &T : Segment.Transitions) {
    Raise(T.older().node(), Fate::Met);
    Raise(T.newer().node(), Fate::Met);
  }
  DenseMap<NodeId, unsigned> Stored;
  for (const auto &[Id, Index] : Segment.StoredShares) {
    Raise(Id, Fate::Used);
    Stored[Id] = Index;
  }
  for (const NodeId Id : Live)
    if (Segment[Id].Op != NodeOp::Carried)
      Raise(Id, Fate::Used);
  for (NodeId Id = Segment.size() - 1; Id > 0; --Id) {
    const Node &N = Segment[Id];
    if (N.Op == NodeOp::Carried)
      note(Segment.Carried[N.A.Flip].Means.Detail / 32, Fates[Id]);
    else if (N.Op > NodeOp::Random)
      for (const TracedWord Operand : {N.A, N.B})
        Raise(Operand.node(), N.Passing ? Fates[Id] : Fate::Used);
  }

  std::vector<Meaning> Meanings;
  Meanings.reserve(Live.size());
  for (const NodeId Id : Live) {
    const Node &N = Segment[Id];
    Meaning M = N.Op == NodeOp::Carried ? Segment.Carried[N.A.Flip].Means
                : N.Op == NodeOp::Input ? Meaning::share(N.B.Flip)
                                        : Meaning::other();
    if (const auto Index = Stored.find(Id); Index != Stored.end())
      M = Meaning::share(Index->second, M.Detail);
    Meanings.push_back(M);
  }
  return Meanings;
}

bool Survey::join(uint64_t Point, MutableArrayRef<JoinedWord> Words) {
  bool Changed = false;
  for (JoinedWord &W : Words) {
    const auto [Entry, IsNew] =
        Numbers.try_emplace({Point, W.Location}, Passages.size());
    if (IsNew)
      Passages.emplace_back();
    const uint32_t Own = Entry->second;
    for (const Meaning M : {W.Kept, W.Arriving})
      if (Passages[Own].Earlier.insert(M.Detail / 32))
        note(M.Detail / 32, Passages[Own].Ahead);

    const Meaning A = W.Kept.Is == Meaning::Public ? W.Arriving : W.Kept,
                  B = W.Arriving.Is == Meaning::Public ? A : W.Arriving;
    const Meaning Both = A.Is == B.Is && A.Index == B.Index
                             ? Meaning{A.Is, A.Index, 32 * Own}
                             : Meaning::other(32 * Own);
    Changed |= std::exchange(W.Kept, Both) != Both;
  }
  return Changed;
}

Fate Survey::fateOf(uint64_t Point, uint64_t Location) const {
  const auto Known = Numbers.find({Point, Location});
  return Known == Numbers.end() ? Fate::Used : Passages[Known->second].Ahead;
}

} // namespace maskpass::verify::ranks
