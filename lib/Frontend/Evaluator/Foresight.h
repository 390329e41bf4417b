//===- Foresight.h - Runs the counters of a loop ahead of its body --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file For `for (i = 0, c = 1; i < 3; i++, c *= 3) s = f(s, c)` the phis
/// (i, c, s) take the course (0, 1, ?), (1, 3, ?), (2, 9, ?), (3, 27, ?).
#ifndef MASKPASS_LIB_FRONTEND_EVALUATOR_FORESIGHT_H
#define MASKPASS_LIB_FRONTEND_EVALUATOR_FORESIGHT_H

#include "Evaluator/Instructions.h"

namespace maskpass {

/// For each pass of a loop, the words of its phis that constants decide.
using Course = std::vector<std::vector<std::optional<Word>>>;

class Foresight : EvaluatorPart {
public:
  Foresight(const EvaluatorPart &Base, Forks &Branches, Instructions &Steps)
      : EvaluatorPart(Base), Branches(Branches), Steps(Steps) {}

  /// Empty unless constants decide when the loop ends.
  Course foresee(const llvm::Loop &L, const Arrival &Start);

private:
  bool foreseeValue(const llvm::Value &V, const llvm::Loop &L,
                    llvm::DenseMap<const llvm::Value *, bool> &Known);

  Forks &Branches;
  Instructions &Steps;
};

} // namespace maskpass

#endif
