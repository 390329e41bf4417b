//===- Polls.cpp - When to ask a polled generator -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "Polls.h"
#include "Routines.h"

#include "llvm/ADT/STLExtras.h"

using namespace maskpass;
using namespace maskpass::thumb;

void thumb::alignPolls(MFunction &F) {
  // From the read to the end of its Poll, and the longest wait worth aligning.
  constexpr unsigned Period = 8, AfterRead = 3, TakenBranch = 3, Soon = 56;
  auto IsPoll = [](const MInst &I) { return I.Code == Opc::Poll; };
  for (auto [Id, B] : llvm::enumerate(F.Blocks)) {
    if (!B.Ordered)
      continue;
    llvm::ArrayRef<MInst> Code = B.Insts;
    unsigned Earlier = Soon;
    if (B.Ends == Block::Branch && B.Edges[0].To == Id)
      Earlier =
          TakenBranch +
          countCycles(Code.take_back(
              llvm::find_if(llvm::reverse(Code), IsPoll) - Code.rbegin()));
    size_t Since = 0;
    for (auto [At, I] : llvm::enumerate(B.Insts)) {
      if (!IsPoll(I))
        continue;
      unsigned Elapsed =
          AfterRead + Earlier + countCycles(Code.slice(Since, At - Since));
      if (Elapsed < Soon)
        I.Amount = Period - Elapsed % Period;
      Earlier = 0;
      Since = At + 1;
    }
  }
}

/// The edges that lead to block To.
static llvm::SmallVector<MEdge *, 2> edgesTo(MFunction &F, BlockId To) {
  llvm::SmallVector<MEdge *, 2> Edges;
  for (MBlock &B : F.Blocks)
    for (MEdge &E : B.Edges)
      if (E.To == To)
        Edges.push_back(&E);
  return Edges;
}

/// Whether Loop, entered by In, calls nothing and counts down exactly Passes.
static bool runsExactly(const MFunction &F, const MBlock &Loop, const MEdge &In,
                        uint32_t Passes) {
  const MInst &Test = Loop.Insts.back();
  const std::vector<VReg> &Next = Loop.Edges[0].Args;
  size_t Counter = llvm::find(Next, Test.A) - Next.begin();
  if (Test.When != Cond::Ne || Test.B != None || Test.Imm ||
      Counter == Next.size() || !F.isRepeatable(In.Args[Counter]))
    return false;
  const MInst &First = F.recipe(In.Args[Counter]);
  auto Counts = [&](const MInst &I) {
    return I.Dst == Test.A && I.Code == Opc::Sub &&
           I.A == Loop.Params[Counter] && I.B == None && I.Imm == 1;
  };
  return First.Code == Opc::Constant && First.Imm == Passes &&
         llvm::any_of(Loop.Insts, Counts) &&
         llvm::none_of(Loop.Insts,
                       [](const MInst &I) { return I.Code == Opc::Call; });
}

/// The call of a product, if that is the first call in B.
static CallSite *leadingProduct(MFunction &F, const MBlock &B,
                                const Program &P) {
  auto Call = llvm::find_if(B.Insts,
                            [](const MInst &I) { return I.Code == Opc::Call; });
  if (Call == B.Insts.end())
    return nullptr;
  CallSite &Site = F.Calls[Call->Imm];
  for (GadgetKind Kind : {GadgetKind::Isw, GadgetKind::Pini})
    for (bool Accumulate : {false, true})
      if (Site.Callee == routineName(P, {Kind, Accumulate}))
        return &Site;
  return nullptr;
}

void thumb::drawAhead(MFunction &F, const Program &P) {
  for (auto [Id, Loop] : llvm::enumerate(F.Blocks)) {
    if (Loop.Ends != Block::Branch || Loop.Edges[0].To != Id)
      continue;
    CallSite *Product = leadingProduct(F, F.Blocks[Loop.Edges[1].To], P);
    if (!Product || edgesTo(F, Loop.Edges[1].To).size() != 1)
      continue;
    llvm::SmallVector<MEdge *, 2> In = edgesTo(F, Id);
    if (In.size() != 2 || !runsExactly(F, Loop, *In[0], P.shares()))
      continue;

    VReg Word = F.addValue(Value(F.Values[AnyWord]));
    VReg Place = F.addValue(), Next = F.addValue();
    MInst Keep(Opc::Store, None, Place, Word);
    Keep.Region = None;
    Loop.Insts.insert(
        Loop.Insts.begin(),
        {F.draw(Word, P.Options), Keep, {Opc::Add, Next, Place, None, 4}});
    Loop.Params.push_back(Place);
    In[0]->Args.push_back(F.frameAddress(Area::Outgoing, 0));
    In[1]->Args.push_back(Next);
    F.Stack[Area::Outgoing] = std::max(F.Stack[Area::Outgoing], 4 * P.shares());
    Product->Callee += PrimedSuffix;
  }
}
