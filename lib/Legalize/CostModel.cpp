//===- CostModel.cpp - Estimated cycles of legal code ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CostModel.h"

#include "maskpass/Gadgets/Gadget.h"
#include "maskpass/Schemes/Scheme.h"
#include "maskpass/Target/Costs.h"

using namespace llvm;

namespace maskpass {

CostModel::CostModel(const Program &P) {
  const MaskingCosts Costs(P.Options, P.Machine);
  const bool Pini = schemeOf(P.Options).Rule == CompositionRule::Pini;
  Code = Costs.expansion();
  RefreshesOperands = P.shares() > 1 && !Pini;
  Linear = Costs.linearCycles();
  Product = Costs.productCycles(Pini);
  Refresh = RefreshesOperands
                ? double(Costs.refreshCycles(
                      describe(GadgetKind::Refresh, P.shares()).Randoms))
                : 0;
  // A gate is eight instructions, and a remask two. Neither draws a word.
  if (schemeOf(P.Options).hasLinearMasks()) {
    Product = 4.5 * Linear;
    Refresh = Linear;
  }
}

double CostModel::of(const Function &F, ValueId V) const {
  const Inst &I = F[V];
  if (I.isLeaf() || I.Code == Op::Param)
    return 0;
  if (F.isProduct(V))
    return Product;
  double Each = I.isSecret() ? Linear : 1;
  switch (I.Code) {
  case Op::Shl:
  case Op::LShr:
  case Op::AShr:
  case Op::RotR:
    return F.constant(I.Args[1]) ? Code.Shift * Each : Each;
  case Op::Not:
    return Code.Not;
  case Op::And: // A NOT does not fold into a mask, as it does into a product.
    return Each + (F[I.Args[0]].Code == Op::Not ? Code.Not / 2 : 0);
  case Op::Xor:
    if (!F[I.Args[0]].isSecret() || !F[I.Args[1]].isSecret())
      return 1;
    return isShift(F[I.Args[0]].Code) && isShift(F[I.Args[1]].Code)
               ? (1 + Code.SecondShift) * Each
               : Each;
  default:
    return Each;
  }
}

double CostModel::ofCone(const Function &F, ArrayRef<ValueId> Roots,
                         ValueId First) const {
  std::vector<bool> Seen(F.Values.size() - First);
  SmallVector<ValueId, 32> Work(Roots);
  double Total = 0;
  while (!Work.empty()) {
    ValueId V = Work.pop_back_val();
    if (V < First || Seen[V - First])
      continue;
    Seen[V - First] = true;
    Total += of(F, V);
    Work.append(F[V].Args);
  }
  return Total;
}

double CostModel::trial(Builder &B, function_ref<ValueId()> Build) const {
  Builder::Checkpoint Start = B.checkpoint();
  ValueId Result = Build();
  double Total = ofCone(B.function(), Result, Start.Values);
  B.rollBack(Start);
  return Total;
}

ValueId CostModel::cheapest(Builder &B, ArrayRef<Option> Options) const {
  const Option *Best = nullptr;
  double Least = 0;
  for (const Option &O : Options) {
    double Total = trial(B, O.Build);
    // Code that is already there has already paid its extra.
    if (Total > 0)
      Total += O.Extra;
    if (!Best || Total < Least) {
      Best = &O;
      Least = Total;
    }
  }
  return Best->Build();
}

} // namespace maskpass
