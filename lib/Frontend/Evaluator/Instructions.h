//===- Instructions.h - Hands each instruction to its part ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_EVALUATOR_INSTRUCTIONS_H
#define MASKPASS_LIB_FRONTEND_EVALUATOR_INSTRUCTIONS_H

#include "Evaluator/Calls.h"

namespace maskpass {

class Instructions : EvaluatorPart {
public:
  Instructions(const EvaluatorPart &Base, Forks &Branches, ControlFlow &Flow,
               Tally &Totals)
      : EvaluatorPart(Base), Branches(Branches), Plain(Base, Branches),
        Ops(Base, Plain), Addresses(Base, Branches),
        Callees(Base, Branches, Plain, Ops, Addresses, Flow, Totals) {}

  /// For any but a phi or a terminator. Nothing if the path ends here.
  std::optional<Datum> execute(const llvm::Instruction &I);

private:
  std::optional<Datum> run(const llvm::Instruction &I);
  Datum allocate(const llvm::AllocaInst &I);
  Datum load(const llvm::LoadInst &I);
  void store(const llvm::StoreInst &I);
  void promoteCallsBehind(const llvm::Instruction &I);

  Forks &Branches;
  /// Whether the instruction that failed has been looked at.
  bool HasSeenFailure = false;
  PlainCalls Plain;
  Operations Ops;
  Addressing Addresses;
  Calls Callees;
};

} // namespace maskpass

#endif
