//===- LoopNest.cpp - The loops of selected code --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A count is exact, unlike a block's weight. It comes from running the
/// test of a parameter that moves by a constant:
///
///          end = p + 48
///          jump loop(p)
///   loop(q):                       -->   12 passes
///          r = q + 4
///          branch r != end, loop(r), exit
#include "LoopNest.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLExtras.h"

using namespace maskpass;
using namespace maskpass::codegen;

const MEdge &codegen::edgeTo(const MBlock &B, BlockId To) {
  return *llvm::find_if(B.Edges, [&](const MEdge &E) { return E.To == To; });
}

MEdge &codegen::edgeTo(MBlock &B, BlockId To) {
  return *llvm::find_if(B.Edges, [&](const MEdge &E) { return E.To == To; });
}

LoopNest::LoopNest(const MFunction &F, const InstrInfo &Isa)
    : F(F), Predecessors(F.Blocks.size()), Dominator(F.Blocks.size(), None),
      Innermost(F.Blocks.size(), None), Loops(F.Blocks.size()) {
  for (auto [Id, B] : llvm::enumerate(F.Blocks))
    for (const MEdge &E : B.Edges)
      Predecessors[E.To].push_back(Id);
  findDominators();
  if (!Reducible)
    return;
  findSteps(Isa);
  // Outer loops come first, and inner ones then take their blocks from them.
  for (BlockId Id = 0; Id < F.Blocks.size(); ++Id)
    findLoop(Id);
  for (BlockId Id = 0; Id < F.Blocks.size(); ++Id) {
    const BlockId Header = Innermost[Id];
    if (Header == None || Loops[Header].Passes)
      continue;
    Loops[Header].Passes = passesUntilExit(Header, Id);
    Loops[Header].CountsAtLatch = Id == Loops[Header].Latch;
  }
}

/// Without its back edges the graph is acyclic, so one sweep is enough.
void LoopNest::findDominators() {
  for (BlockId Id = 1; Id < F.Blocks.size(); ++Id) {
    BlockId &Common = Dominator[Id];
    for (BlockId From : Predecessors[Id]) {
      if (From >= Id)
        continue;
      while (Common != None && Common != From) {
        BlockId &Later = Common > From ? Common : From;
        Later = Dominator[Later];
      }
      Common = From;
    }
    if (Common == None) {
      Reducible = false;
      return;
    }
  }
  for (auto [Id, Sources] : llvm::enumerate(Predecessors))
    for (BlockId From : Sources)
      Reducible &= From < Id || dominates(Id, From);
}

void LoopNest::findSteps(const InstrInfo &Isa) {
  for (VReg V = 0; V < F.Values.size(); ++V)
    Steps.push_back({V, 0});
  // A frame's addresses differ by constants within one area.
  llvm::SmallDenseMap<unsigned, VReg> FirstIn;
  for (const MInst &I : F.Recipes) {
    if (I.Code == MOp::Constant)
      Steps[I.Dst] = {None, I.Imm};
    if (I.Code != MOp::FrameAddress)
      continue;
    const VReg First = FirstIn.try_emplace(unsigned(I.In), I.Dst).first->second;
    Steps[I.Dst] = {First, I.Imm - F.recipe(First).Imm};
  }
  const MInst Up = Isa.addConstant(None, None, 1),
              Down = Isa.addConstant(None, None, -1);
  auto IsLike = [](const MInst &I, const MInst &Model) {
    return std::tie(I.Code, I.Opcode, I.B) ==
           std::tie(Model.Code, Model.Opcode, Model.B);
  };
  for (auto [Id, B] : llvm::enumerate(F.Blocks)) {
    if (Predecessors[Id].size() == 1)
      for (auto [Param, Arg] :
           llvm::zip(B.Params, edgeTo(F.Blocks[Predecessors[Id][0]], Id).Args))
        Steps[Param] = Steps[Arg];
    for (const MInst &I : B.Insts)
      if (const bool Adds = IsLike(I, Up);
          (Adds || IsLike(I, Down)) && I.A != None)
        Steps[I.Dst] = {Steps[I.A].Root,
                        Steps[I.A].Offset + (Adds ? I.Imm : -I.Imm)};
  }
}

void LoopNest::findLoop(BlockId Header) {
  llvm::SmallVector<BlockId> Work, Outside;
  for (BlockId From : Predecessors[Header])
    (From >= Header ? Work : Outside).push_back(From);
  if (Work.empty())
    return;
  Loop &L = Loops[Header];
  L.Parent = std::exchange(Innermost[Header], Header);
  L.Before = Outside.size() == 1 ? Outside[0] : None;
  L.Latch = Work.size() == 1 ? Work[0] : None;
  while (!Work.empty())
    if (BlockId Id = Work.pop_back_val();
        std::exchange(Innermost[Id], Header) != Header)
      Work.append(Predecessors[Id]);
}

bool LoopNest::contains(BlockId Header, BlockId Id) const {
  BlockId Around = Innermost[Id];
  while (Around != None && Around != Header)
    Around = Loops[Around].Parent;
  return Around == Header;
}

bool LoopNest::dominates(BlockId First, BlockId Second) const {
  while (Second != None && Second > First)
    Second = Dominator[Second];
  return Second == First;
}

bool LoopNest::leadsTo(BlockId Header, BlockId First, BlockId Second) const {
  std::vector<bool> Reached(Second - First + 1);
  Reached[0] = true;
  for (BlockId Id = First; Id < Second; ++Id) {
    if (!Reached[Id - First])
      continue;
    if (F.Blocks[Id].Ends == Block::Return)
      return false;
    for (const MEdge &E : F.Blocks[Id].Edges) {
      if (F.Blocks[E.To].Ends == Block::Trap || !contains(Header, E.To))
        continue;
      if (E.To == Header || E.To > Second)
        return false;
      if (E.To > Id)
        Reached[E.To - First] = true;
    }
  }
  return true;
}

static bool holds(Cond When, uint32_t A, uint32_t B) {
  switch (When) {
  case Cond::Eq:
    return A == B;
  case Cond::Lo:
    return A < B;
  case Cond::Lt:
    return int32_t(A) < int32_t(B);
  case Cond::Hi:
    return A > B;
  case Cond::Gt:
    return int32_t(A) > int32_t(B);
  default:
    return !holds(opposite(When), A, B);
  }
}

/// In which pass block Id leaves the loop, if every pass gets there.
std::optional<uint32_t> LoopNest::passesUntilExit(BlockId Header,
                                                  BlockId Id) const {
  constexpr uint32_t MostPasses = 1 << 16;
  const Loop &L = Loops[Header];
  const MBlock &B = F.Blocks[Id];
  if (L.Before == None || L.Latch == None || B.Ends != Block::Branch ||
      !dominates(Id, L.Latch))
    return std::nullopt;
  const MInst &Test = B.Insts.back();
  const bool StaysIfTrue = contains(Header, B.Edges[0].To);
  if (StaysIfTrue == contains(Header, B.Edges[1].To) || Test.A == None ||
      Test.When == Cond::Carry)
    return std::nullopt;

  // Each side in the first pass, and what a pass adds to it.
  Sum Sides[] = {Steps[Test.A],
                 Test.B == None ? Sum{None, Test.Imm} : Steps[Test.B]};
  uint32_t Strides[] = {0, 0};
  llvm::ArrayRef<VReg> Params = F.Blocks[Header].Params;
  for (auto [Side, Stride] : llvm::zip(Sides, Strides)) {
    const size_t At = llvm::find(Params, Side.Root) - Params.begin();
    if (At == Params.size())
      continue;
    const Sum First = Steps[edgeTo(F.Blocks[L.Before], Header).Args[At]],
              Next = Steps[edgeTo(F.Blocks[L.Latch], Header).Args[At]];
    if (Next.Root != Side.Root)
      return std::nullopt;
    Stride = Next.Offset;
    Side = {First.Root, First.Offset + Side.Offset};
  }
  // A common root cancels in a test for equality.
  if (Sides[0].Root != Sides[1].Root || Strides[0] == Strides[1] ||
      (Sides[0].Root != None && Test.When > Cond::Ne))
    return std::nullopt;
  for (uint32_t Pass = 0; Pass < MostPasses; ++Pass)
    if (holds(Test.When, Sides[0].Offset + Pass * Strides[0],
              Sides[1].Offset + Pass * Strides[1]) != StaysIfTrue)
      return Pass + 1;
  return std::nullopt;
}
