//===- Series.h - Public values over the passes of a counted loop ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_VALUES_SERIES_H
#define MASKPASS_LIB_FRONTEND_VALUES_SERIES_H

#include "maskpass/Program/Builder.h"

#include "llvm/ADT/DenseMap.h"

namespace maskpass {

/// A value that depends only on the counters of one loop is known for each
/// pass.
struct Sequence {
  /// The loop, named by one of its counters.
  ValueId Loop = NoValue;
  std::vector<uint32_t> Values;

  /// After how many passes the first Count values repeat; Count if they do not.
  size_t period(size_t Count) const;
};

class Series {
public:
  Series(const Program &P, const Function &F) : P(P), F(F) {}

  void seed(ValueId Counter, Sequence S) { Known[Counter] = std::move(S); }
  /// Null if V is a constant, or depends on anything else.
  const Sequence *of(ValueId V);
  void forgetFrom(ValueId First) {
    Known.erase(Known.lower_bound(First), Known.end());
  }

  /// For each loop that is being evaluated: how many passes reach this point.
  llvm::DenseMap<ValueId, size_t> Reached;
  /// What V is in all of those passes, if that is one number.
  std::optional<uint32_t> constant(ValueId V);

private:
  std::optional<Sequence> compute(const Inst &I);
  std::optional<Sequence> read(const Inst &Load);

  const Program &P;
  const Function &F;
  std::map<ValueId, std::optional<Sequence>> Known;
};

/// Replaces long computations on loop counters by loads from a table.
void tabulate(Builder &B, Series &Counted);

} // namespace maskpass

#endif
