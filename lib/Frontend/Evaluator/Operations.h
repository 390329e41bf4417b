//===- Operations.h - Operations on values --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_EVALUATOR_OPERATIONS_H
#define MASKPASS_LIB_FRONTEND_EVALUATOR_OPERATIONS_H

#include "Evaluator/PlainCalls.h"

#include "llvm/IR/IntrinsicInst.h"

namespace maskpass {

class Operations : EvaluatorPart {
public:
  Operations(const EvaluatorPart &Base, PlainCalls &Plain)
      : EvaluatorPart(Base), Plain(Plain) {}

  Datum arithmetic(const llvm::BinaryOperator &I);
  Datum compare(const llvm::ICmpInst &I);
  Datum convert(const llvm::CastInst &I);
  Datum extract(const llvm::ExtractValueInst &I);
  std::optional<Limbs> integerIntrinsic(const llvm::IntrinsicInst &I);

private:
  std::optional<Limbs> asFunnel(const llvm::BinaryOperator &I);

  PlainCalls &Plain;
};

} // namespace maskpass

#endif
