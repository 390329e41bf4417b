//===- Forks.h - Paths that part and meet ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_EVALUATOR_FORKS_H
#define MASKPASS_LIB_FRONTEND_EVALUATOR_FORKS_H

#include "Evaluator/Frames.h"
#include "Evaluator/Merge.h"

#include "llvm/Support/SaveAndRestore.h"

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

  /// Writes a loop that runs Pass for each number from Begin to before End, of
  /// which there is at least one. Each pass gets the result of the last.
  Datum repeat(int32_t Begin, int32_t End, const Datum &First,
               llvm::function_ref<Datum(ValueId, const Datum &)> Pass);

  /// Stores from here on count only if Test is 1.
  void require(ValueId Test);
  /// Ends what is required, or MayOverrun, during its life.
  class Condition {
  public:
    explicit Condition(Forks &Of)
        : Test(Of.Predicate), Since(Of.PredicateSince), Overrun(Of.MayOverrun) {
    }

  private:
    llvm::SaveAndRestore<uint32_t> Test, Since;
    llvm::SaveAndRestore<bool> Overrun;
  };

  /// For new blocks.
  unsigned Depth = 0;
  double Weight = 1;
  /// Inside a secret `if`: its test, and the time at which it began.
  ValueId Predicate = NoValue;
  uint32_t PredicateSince = 0;
  /// Accesses are made that the source would not make, and whose result is
  /// not used. They must be kept within their objects.
  bool MayOverrun = false;
};

} // namespace maskpass

#endif
