//===- CostModel.cpp - Estimated cycles of legal code ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "CostModel.h"

#include "maskpass/Gadgets/Gadget.h"
#include "maskpass/Schemes/Scheme.h"

using namespace llvm;

namespace maskpass {

static double randomWordCycles(RngKind Rng) {
  switch (Rng) {
  case RngKind::Fast:
    return 2;
  case RngKind::Call:
    return 16;
  case RngKind::Polling:
    break;
  }
  return 56;
}

CostModel::CostModel(const Program &P) {
  unsigned Shares = P.shares();
  double Pairs = Shares * (Shares - 1) / 2.0;
  double Random = randomWordCycles(P.Options.Rng);
  bool InRegisters = Shares <= 3;
  RefreshesOperands =
      Shares > 1 && schemeOf(P.Options).Rule != CompositionRule::Pini;

  double PerPair = (RefreshesOperands ? 6 : 10) + (InRegisters ? 1 : 3);
  Linear = Shares * (InRegisters ? 1 : 1.3);
  Product = Shares * (InRegisters ? 1 : 5) + Pairs * (PerPair + Random);
  if (Shares > 1 && P.Options.Leakage == Model::Transition && InRegisters)
    Product += 4 * Pairs;
  double Randoms = InRegisters ? Shares - 1 : refreshSteps(Shares).size();
  Refresh = RefreshesOperands ? Randoms * (Random + (InRegisters ? 2 : 6)) : 0;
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
    // Most constant shifts fold into their user.
    return F.constant(I.Args[1]) ? Each / 4 : Each;
  case Op::Not:
    return 0.75;
  case Op::Xor:
    if (!F[I.Args[0]].isSecret() || !F[I.Args[1]].isSecret())
      return 1;
    // Only one operand can be shifted on the way in.
    return isShift(F[I.Args[0]].Code) && isShift(F[I.Args[1]].Code)
               ? 1.75 * Each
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
