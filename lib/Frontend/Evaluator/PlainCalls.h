//===- PlainCalls.h - Public work that is left to LLVM --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_EVALUATOR_PLAINCALLS_H
#define MASKPASS_LIB_FRONTEND_EVALUATOR_PLAINCALLS_H

#include "Evaluator/Forks.h"

namespace maskpass {

class PlainCalls : EvaluatorPart {
public:
  PlainCalls(const EvaluatorPart &Base, Forks &Branches)
      : EvaluatorPart(Base), Branches(Branches) {}

  /// Refusal is the error if I would see a secret.
  Datum runPlain(const llvm::Instruction &I, const llvm::Twine &Refusal);
  Datum callAssembly(const llvm::CallInst &I);
  /// Runs a function that takes the address of its operands, and leaves its
  /// result there.
  Datum callThunk(llvm::Function &Thunk, const Datum &Operands,
                  unsigned ResultBytes);
  /// Notes that Result, if it is a pointer, is what Site gave.
  Datum resultOf(CallSite &Site, Datum Result);
  ValueId addressIn(const Datum &Words);

private:
  Forks &Branches;
};

} // namespace maskpass

#endif
