//===- Calls.h - What becomes of a call -----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_EVALUATOR_CALLS_H
#define MASKPASS_LIB_FRONTEND_EVALUATOR_CALLS_H

#include "Evaluator/Allocations.h"
#include "Evaluator/Library.h"
#include "Evaluator/Outliner.h"
#include "Evaluator/Tally.h"

namespace maskpass {

struct Candidate;

/// Dispatch.cpp has the calls through pointers.
class Calls : EvaluatorPart {
public:
  Calls(const EvaluatorPart &Base, Forks &Branches, PlainCalls &Plain,
        Operations &Ops, Addressing &Addresses, ControlFlow &Flow,
        Tally &Totals)
      : EvaluatorPart(Base), Branches(Branches), Plain(Plain),
        Addresses(Addresses), Flow(Flow), Totals(Totals),
        Builtins(Base, Branches, Plain, Ops, Addresses, Flow),
        Blocks(Base, Branches, Plain, Flow), Outlines(Base, Branches) {}

  /// Nothing if it never returns.
  std::optional<Datum> call(const llvm::CallInst &I);

private:
  std::optional<Datum> callThrough(const llvm::CallInst &I, const Pointer &P);
  bool leadsToSecret(Word Part, llvm::SmallVectorImpl<ObjectId> &Seen);
  ValueId holds(const Pointer &P, const Candidate &One);
  std::optional<Datum> chooseAmong(const llvm::CallInst &I, const Pointer &P,
                                   llvm::ArrayRef<Candidate> Candidates);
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
  Allocations Blocks;
  Outliner Outlines;
};

} // namespace maskpass

#endif
