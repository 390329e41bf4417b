//===- Forks.h - Paths that part and meet ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_EVALUATOR_FORKS_H
#define MASKPASS_LIB_FRONTEND_EVALUATOR_FORKS_H

#include "Evaluator/Frames.h"
#include "Evaluator/Merge.h"

namespace maskpass {

class Forks : EvaluatorPart {
public:
  explicit Forks(const EvaluatorPart &Base) : EvaluatorPart(Base) {}

  /// Puts the current path aside, and takes one up again.
  Arrival leave(std::vector<Word> Words = {});
  void enter(Arrival Path);
  /// Ends the current path with a branch on a public Test.
  std::pair<Arrival, Arrival> split(ValueId Test);
  Arrival join(std::vector<Arrival> Paths, std::vector<uint32_t> Widths);
  /// Splits, runs both arms, and joins. An arm gives nothing if it never ends.
  using Arm = llvm::function_ref<std::optional<Datum>()>;
  std::optional<Datum> fork(ValueId Test, Arm IfOne, Arm IfZero);

  /// For new blocks.
  unsigned Depth = 0;
  double Weight = 1;
  /// Inside a secret `if`: its test, and the time at which it began.
  ValueId Predicate = NoValue;
  uint32_t PredicateSince = 0;
};

} // namespace maskpass

#endif
