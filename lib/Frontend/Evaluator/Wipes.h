//===- Wipes.h - Zeros over public and secret fields alike ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_EVALUATOR_WIPES_H
#define MASKPASS_LIB_FRONTEND_EVALUATOR_WIPES_H

#include "Evaluator/Forks.h"

namespace maskpass {

class Wipes : EvaluatorPart {
public:
  Wipes(const EvaluatorPart &Base, Forks &Branches)
      : EvaluatorPart(Base), Branches(Branches) {}

  /// False, with nothing done, unless this stores zero at a run-time offset
  /// that may be in either kind of field.
  bool store(const Pointer &To, const Datum &Value, unsigned Bytes);

private:
  ValueId isPublicAt(const Object &O, ValueId Offset);

  Forks &Branches;
};

} // namespace maskpass

#endif
