//===- Regions.cpp - What each branch decides -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Regions.h"

#include "llvm/ADT/DenseSet.h"

using namespace llvm;

namespace maskpass::dropin {

Regions::Regions(const Function &F)
    : F(F), Endless(exit(), true), Earliest(exit(), exit()), Inside(exit()),
      Deciders(exit()) {
  for (bool Changed = true; std::exchange(Changed, false);)
    for (BlockId B = exit(); B--;) {
      bool Never = !F.Blocks[B].Edges.empty();
      BlockId First = Earliest[B];
      for (const Edge &E : F.Blocks[B].Edges) {
        Never &= Endless[E.To];
        First = std::min({First, E.To, Earliest[E.To]});
      }
      Changed |= Never != Endless[B] || First != Earliest[B];
      Endless[B] = Never;
      Earliest[B] = First;
    }
  findJoins();
  for (BlockId Fork = 0; Fork < exit(); ++Fork) {
    if (isFork(Fork))
      Inside[Fork] = reach(F.Blocks[Fork].Edges, Joins[Fork]);
    for (BlockId B : Inside[Fork])
      Deciders[B].push_back(Fork);
  }
}

/// Dominators of the reversed graph (Cooper, Harvey and Kennedy, 2001).
void Regions::findJoins() {
  std::vector<SmallVector<BlockId, 2>> After(exit()), Before(exit() + 1);
  for (BlockId B = 0; B < exit(); ++B) {
    if (Endless[B] || F.Blocks[B].Edges.empty())
      After[B] = {exit()};
    else
      for (const Edge &E : F.Blocks[B].Edges)
        After[B].push_back(E.To);
    for (BlockId To : After[B])
      Before[To].push_back(B);
  }
  std::vector<BlockId> Order, Path = {exit()};
  std::vector<unsigned> Rank(exit() + 1);
  std::vector<bool> Seen(exit());
  while (!Path.empty()) {
    const BlockId At = Path.back();
    if (Before[At].empty()) {
      Rank[At] = Order.size();
      Order.push_back(At);
      Path.pop_back();
    } else if (const BlockId Next = Before[At].pop_back_val(); !Seen[Next]) {
      Seen[Next] = true;
      Path.push_back(Next);
    }
  }

  constexpr BlockId None = ~0u;
  Joins.assign(exit(), None);
  Joins.push_back(exit());
  for (bool Changed = true; std::exchange(Changed, false);)
    for (BlockId B : drop_begin(reverse(Order))) {
      BlockId Common = None;
      for (BlockId Next : After[B]) {
        if (Joins[Next] == None)
          continue;
        while (Common != None && Common != Next) {
          BlockId &Lower = Rank[Common] < Rank[Next] ? Common : Next;
          Lower = Joins[Lower];
        }
        Common = Next;
      }
      Changed |= std::exchange(Joins[B], Common) != Common;
    }
}

std::vector<BlockId> Regions::reach(ArrayRef<Edge> Starts,
                                    ArrayRef<BlockId> Stops) const {
  DenseSet<BlockId> Seen(Stops.begin(), Stops.end());
  std::vector<BlockId> Found;
  auto Follow = [&](ArrayRef<Edge> Edges) {
    for (const Edge &E : Edges)
      if (Seen.insert(E.To).second)
        Found.push_back(E.To);
  };
  Follow(Starts);
  for (size_t Next = 0; Next < Found.size();)
    Follow(F.Blocks[Found[Next++]].Edges);
  sort(Found);
  return Found;
}

bool Regions::loopsBack(BlockId Fork, unsigned Arm) const {
  const std::vector<BlockId> Found =
      reach(F.Blocks[Fork].Edges[Arm], Joins[Fork]);
  return !Found.empty() && Found.front() <= Fork;
}

bool Regions::cyclesThrough(BlockId Fork, BlockId Through) const {
  return !is_contained(reach(F.Blocks[Fork].Edges, {Joins[Fork], Through}),
                       Fork);
}

} // namespace maskpass::dropin
