//===- Calls.h - What becomes of a call -----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_EVALUATOR_CALLS_H
#define MASKPASS_LIB_FRONTEND_EVALUATOR_CALLS_H

#include "Evaluator/Library.h"
#include "Evaluator/Outliner.h"
#include "Evaluator/Tally.h"

namespace maskpass {

class Calls : EvaluatorPart {
public:
  Calls(const EvaluatorPart &Base, Forks &Branches, PlainCalls &Plain,
        Operations &Ops, Addressing &Addresses, ControlFlow &Flow,
        Tally &Totals)
      : EvaluatorPart(Base), Branches(Branches), Plain(Plain),
        Addresses(Addresses), Flow(Flow), Totals(Totals),
        Builtins(Base, Branches, Plain, Ops, Addresses, Flow),
        Outlines(Base, Branches) {}

  /// Nothing if it never returns.
  std::optional<Datum> call(const llvm::CallInst &I);

private:
  std::optional<Datum> callThrough(const llvm::CallInst &I, const Pointer &P);
  std::optional<Datum> callFunction(const llvm::CallInst &I,
                                    llvm::Function &Callee);
  std::optional<Datum> callInline(const llvm::CallInst &I,
                                  llvm::Function &Callee,
                                  llvm::ArrayRef<Datum> Given);
  void checkMarkedResult(const llvm::Function &Callee, const Datum &Result,
                         size_t FirstValue);

  Forks &Branches;
  PlainCalls &Plain;
  Addressing &Addresses;
  ControlFlow &Flow;
  Tally &Totals;
  Library Builtins;
  Outliner Outlines;
};

} // namespace maskpass

#endif
