//===- Estimate.cpp - The cycles of a call, without running it ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "maskpass/CodeGen/Estimate.h"
#include "maskpass/Target/Costs.h"

#include "llvm/ADT/StringMap.h"

using namespace maskpass;
using namespace maskpass::codegen;

double codegen::estimateCycles(const Program &P, const InstrInfo &Isa,
                               llvm::ArrayRef<MFunction> Finished) {
  const MaskingCosts Costs(P.Options, P.Machine);
  const unsigned Jump = 1 + Isa.Core.Cycles.Refill;
  llvm::StringMap<double> Known;
  auto OfCall = [&](auto &Self, llvm::StringRef Name) -> double {
    if (auto Found = Known.find(Name); Found != Known.end())
      return Found->second;
    const MFunction *F = llvm::find_if(
        Finished, [&](const MFunction &Each) { return Each.Name == Name; });
    if (F == Finished.end())
      return 0;
    double Cycles = Jump + 2 * llvm::popcount(F->Stack.Saved);
    for (const MBlock &B : F->Blocks) {
      double OfRun = Isa.countCycles(B.Insts) + Jump;
      for (const MInst &I : B.Insts)
        if (I.Draws)
          OfRun += Costs.randomWordCycles();
        else if (I.Code == MOp::Call)
          OfRun += Self(Self, F->Calls[I.Imm].Callee);
      Cycles += B.Weight * OfRun;
    }
    return Known[Name] = Cycles;
  };
  return OfCall(OfCall, P.Functions[0].Name);
}
