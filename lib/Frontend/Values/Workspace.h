//===- Workspace.h - The function that is being written -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_VALUES_WORKSPACE_H
#define MASKPASS_LIB_FRONTEND_VALUES_WORKSPACE_H

#include "Attempt.h"
#include "Values/Series.h"
#include "Values/Spans.h"

namespace maskpass {

/// Estimates that steer unrolling and outlining.
struct Cost {
  double Operations = 0, CodeBytes = 0;
};

class Workspace {
public:
  explicit Workspace(Attempt &Try)
      : Try(Try), P(Try.Out.Code), B(P, F), Ranges(B), Counted(P, F),
        Zero(B.constant(0)) {}

  void fail(const llvm::Twine &Message) { Try.fail(B.Loc, Message); }
  /// Fails with notes that lead from Secret back to its mark. Steers is false
  /// if the secret only flows somewhere, and is no length, index or test.
  void failOn(ValueId Secret, const llvm::Twine &Message, bool Steers = true);
  void failFrom(LocId Mark, const llvm::Twine &Message);
  /// For -Rpass-analysis, once for each place.
  void remark(const std::string &Text);

  /// The mark that made V secret. Operations inherit it from their operands.
  LocId markOf(ValueId V);
  void setMark(ValueId V, LocId Mark);

  /// The bits of V that are secret, and those that are public and may be set.
  std::pair<uint32_t, uint32_t> bitsOf(ValueId V);

  Cost costSince(size_t FirstValue) const;
  void rollBack(const Builder::Checkpoint &To);

  Attempt &Try;
  Program &P;
  Function F;
  Builder B;
  Spans Ranges;
  Series Counted;
  /// Made first, so that no roll-back takes it.
  const ValueId Zero;

  /// A public value that costs by not being constant.
  struct Irregularity {
    ValueId Cause;
    /// A test or a shift amount, rather than the index into a small array.
    bool Steers;
  };
  std::vector<Irregularity> Irregular;
  /// For words that were loaded from undeclared pointer fields.
  std::map<ValueId, unsigned> Origins;
  /// How to declare the unmarked fields that a secret comes from; else empty.
  std::function<std::string(ValueId, bool Steers)> Advise;

private:
  ValueId secretOperand(ValueId V) const;
  std::vector<Note> markNote(LocId Mark) const;

  std::vector<LocId> Marks;
};

} // namespace maskpass

#endif
