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
      : EvaluatorPart(Base), Plain(Base, Branches), Ops(Base, Plain),
        Addresses(Base, Branches),
        Callees(Base, Branches, Plain, Ops, Addresses, Flow, Totals) {}

  /// For any but a phi or a terminator. Nothing if the path ends here.
  std::optional<Datum> execute(const llvm::Instruction &I);

private:
  PlainCalls Plain;
  Operations Ops;
  Addressing Addresses;
  Calls Callees;
};

} // namespace maskpass

#endif
