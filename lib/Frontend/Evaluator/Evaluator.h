//===- Evaluator.h - Partial evaluation of LLVM IR ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The entry runs with constants as constants and all else as symbols.
/// What cannot be settled is left as the program:
///
///   for (i = 0; i < 2; i++)          $0 = load s      $1 = load s + 4
///     s[i] = mix(s[i], s[1 - i]);    $2 = $0 & $1     $3 = $1 & $2
///                                    store $2, s      store $3, s + 4
#ifndef MASKPASS_LIB_FRONTEND_EVALUATOR_EVALUATOR_H
#define MASKPASS_LIB_FRONTEND_EVALUATOR_EVALUATOR_H

#include "Evaluator/Loops.h"

namespace maskpass {

/// Writes one Function of the Program, between begin() and finish().
struct Evaluator {
  explicit Evaluator(Attempt &Try)
      : W(Try), Mem(W), Stack(Mem), Base(Mem, Stack), Branches(Base),
        Steps(Base, Branches, Flow, Totals),
        Looping(Base, Branches, Steps, Flow, Totals),
        Flow(Base, Branches, Steps, Looping) {}

  void begin();
  void finish(unsigned Index, ValueId Result, bool Returns);

  Workspace W;
  Memory Mem;
  Frames Stack;
  const EvaluatorPart Base;
  Tally Totals;
  Forks Branches;
  Instructions Steps;
  Loops Looping;
  ControlFlow Flow;
};

/// Writes the entry and its signature.
Tally evaluateEntry(Attempt &Try);

} // namespace maskpass

#endif
