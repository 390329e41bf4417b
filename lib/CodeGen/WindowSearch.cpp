//===- WindowSearch.cpp - Local search for a cheaper order ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "WindowSearch.h"

#include "llvm/ADT/STLExtras.h"

using namespace maskpass;
using namespace maskpass::codegen;

/// Instructions that may move, that are costed after them, and that are fixed
/// each time the window slides.
constexpr unsigned Window = 32, Horizon = 10, Slide = 8;

SearchItem::SearchItem(const MInst &I, uint32_t Node) : Node(Node) {
  // The generator's calls are batched, and their words spilled.
  if (I.Code == MOp::Fence || I.Code == MOp::Call)
    return;
  What = I.maySwapOperands()    ? Commuting
         : I.usesAlu()          ? Alu
         : I.Code == MOp::Store ? Store
         : I.Code == MOp::Poll  ? Poll
                                : Load;
  Dst = I.Dst;
  A = I.A;
  B = I.B;
}

/// Uses has each value's first use after Items, and gets that from their start.
static void linkUses(llvm::MutableArrayRef<SearchItem> Items, uint32_t First,
                     std::vector<uint32_t> &Uses) {
  for (uint32_t At = Items.size(); At--;) {
    SearchItem &It = Items[At];
    if (It.Dst != None)
      It.NextDst = std::exchange(Uses[It.Dst], SearchItem::Never);
    if (It.B != None)
      It.NextB = std::exchange(Uses[It.B], First + At);
    if (It.A != None)
      It.NextA =
          It.A == It.B ? It.NextB : std::exchange(Uses[It.A], First + At);
  }
}

void WindowSearch::linkWindow(uint32_t Begin, uint32_t End,
                              llvm::ArrayRef<VReg> Held) {
  for (VReg V : Held)
    Next[V] = Beyond[V];
  for (uint32_t At = Begin; At < End; ++At)
    for (VReg V : {Items[At].Dst, Items[At].A, Items[At].B})
      if (V != None)
        Next[V] = Beyond[V];
  linkUses(llvm::MutableArrayRef(Items).slice(Begin, End - Begin), Begin, Next);
}

/// Moves a few neighbours up or down, with whatever then has to move too.
bool WindowSearch::move(const Dependences &G, uint32_t Begin, uint32_t End) {
  constexpr unsigned Lengths[] = {1, 1, 1, 1, 2, 2, 3, 5};
  uint32_t From = Begin + Random() % (End - Begin);
  uint32_t Span = 1 + Random() % (Random() % 2 ? 5 : Window);
  uint32_t Last = std::min(End, From + Lengths[Random() % std::size(Lengths)]);
  bool Down = Random() % 2;
  // An instruction keeps the loads that were left until it needed them.
  while (Down && From > Begin && Items[From - 1].What == SearchItem::Load)
    --From;
  uint32_t Low = Down ? From : From - std::min(Span, From - Begin);
  uint32_t High = Down ? std::min(End, Last + Span) : Last;

  ++Moves;
  SearchItem Moved[Window], Stayed[Window];
  unsigned MovedCount = 0, StayedCount = 0;
  for (uint32_t Count = 0; Count < High - Low; ++Count) {
    uint32_t At = Down ? Low + Count : High - 1 - Count;
    uint32_t Node = Items[At].Node;
    if ((At >= From && At < Last) ||
        llvm::any_of(Down ? G.Before[Node] : G.After[Node],
                     [&](uint32_t Other) { return MovedBy[Other] == Moves; })) {
      MovedBy[Node] = Moves;
      Moved[MovedCount++] = Items[At];
    } else {
      Stayed[StayedCount++] = Items[At];
    }
  }
  for (uint32_t Count = 0; Count < High - Low; ++Count)
    Items[Down ? Low + Count : High - 1 - Count] =
        Count < StayedCount ? Stayed[Count] : Moved[Count - StayedCount];
  return StayedCount != 0;
}

void WindowSearch::load(const Dependences &G) {
  Items.clear();
  for (uint32_t Node = 0; Node < G.size(); ++Node)
    Items.emplace_back(G.Nodes[Node], Node);
  MovedBy.assign(G.size(), 0);
  linkUses(Items, 0, Beyond);
}

void WindowSearch::search(const Dependences &G) {
  const uint32_t Size = G.size();
  uint32_t End = 0;
  for (uint32_t Begin = 0; Begin < Size; Begin += Slide) {
    for (; End < std::min(Size, Begin + Window); ++End) {
      const SearchItem &It = Items[End];
      for (auto [V, Later] :
           {std::pair(It.A, It.NextA), {It.B, It.NextB}, {It.Dst, It.NextDst}})
        if (V != None)
          Beyond[V] = Later;
    }
    const uint32_t Stop = std::min(Size, End + Horizon);
    unsigned Least = simulate(Begin, End, Stop, Never);
    SearchItem Kept[Window];
    std::copy(&Items[Begin], Items.data() + End, Kept);
    for (unsigned Left = Slide * How.MovesPerInstruction; Left && Least;
         --Left) {
      if (!move(G, Begin, End))
        continue;
      if (unsigned Cost = simulate(Begin, End, Stop, Least); Cost <= Least) {
        Least = Cost;
        std::copy(&Items[Begin], Items.data() + End, Kept);
      } else {
        std::copy_n(Kept, End - Begin, &Items[Begin]);
      }
    }
    const uint32_t Fixed = std::min(End, Begin + Slide);
    simulate(Begin, End, Fixed, Never);
    commit(Begin, Fixed);
  }
}
