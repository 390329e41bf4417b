//===- DrawAhead.cpp - Random words drawn during linear work --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A product waits for each word of a slow generator, which then stands
/// idle during the linear layer. So the layer draws some of the words:
///
///   for each share i:             for each share i:
///     t[i] = a[i] ^ b[i]    -->     outgoing[i] = draw
///   call isw(c, t, d)               t[i] = a[i] ^ b[i]
///                                 call isw_primed(c, t, d)
#include "Routines.h"

#include "llvm/ADT/STLExtras.h"

using namespace maskpass;
using namespace maskpass::codegen;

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
static bool runsExactly(const MFunction &F, const InstrInfo &Isa,
                        const MBlock &Loop, const MEdge &In, uint32_t Passes) {
  const MInst &Test = Loop.Insts.back();
  const std::vector<VReg> &Next = Loop.Edges[0].Args;
  size_t Counter = llvm::find(Next, Test.A) - Next.begin();
  if (Test.When != Cond::Ne || Test.B != None || Test.Imm ||
      Counter == Next.size() || !F.isRepeatable(In.Args[Counter]))
    return false;
  const MInst &First = F.recipe(In.Args[Counter]);
  const MInst Down = Isa.addConstant(Test.A, Loop.Params[Counter], -1);
  auto Counts = [&](const MInst &I) {
    return std::tie(I.Code, I.Opcode, I.Dst, I.A, I.B, I.Imm) ==
           std::tie(Down.Code, Down.Opcode, Down.Dst, Down.A, Down.B, Down.Imm);
  };
  return First.Code == MOp::Constant && First.Imm == Passes &&
         llvm::any_of(Loop.Insts, Counts) &&
         llvm::none_of(Loop.Insts,
                       [](const MInst &I) { return I.Code == MOp::Call; });
}

/// The call of a product, if that is the first call in B.
static CallSite *leadingProduct(MFunction &F, const MBlock &B) {
  auto Call = llvm::find_if(B.Insts,
                            [](const MInst &I) { return I.Code == MOp::Call; });
  if (Call == B.Insts.end())
    return nullptr;
  CallSite &Site = F.Calls[Call->Imm];
  return Site.Routine && isProduct(Site.Routine->Kind) ? &Site : nullptr;
}

void codegen::drawAhead(MFunction &F, const Program &P, const InstrInfo &Isa) {
  for (auto [Id, Loop] : llvm::enumerate(F.Blocks)) {
    if (Loop.Ends != Block::Branch || Loop.Edges[0].To != Id)
      continue;
    CallSite *Product = leadingProduct(F, F.Blocks[Loop.Edges[1].To]);
    if (!Product || edgesTo(F, Loop.Edges[1].To).size() != 1)
      continue;
    llvm::SmallVector<MEdge *, 2> In = edgesTo(F, Id);
    if (In.size() != 2 || !runsExactly(F, Isa, Loop, *In[0], P.shares()))
      continue;

    Product->Callee += PrimedSuffix;
    VReg Word = F.addValue(WordLabel::opaque());
    VReg Place = F.addValue(), Next = F.addValue();
    MInst Keep(MOp::Store, None, Place, Word);
    Keep.Region = None;
    Loop.Insts.insert(Loop.Insts.begin(), {Isa.draw(F, Word, P.Options), Keep,
                                           Isa.addConstant(Next, Place, 4)});
    Loop.Params.push_back(Place);
    In[0]->Args.push_back(F.frameAddress(Area::Outgoing, 0));
    In[1]->Args.push_back(Next);
    F.Stack[Area::Outgoing] = std::max(F.Stack[Area::Outgoing], 4 * P.shares());
  }
}
