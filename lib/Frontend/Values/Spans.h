//===- Spans.h - Bounds on public offsets ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Spans say which bytes an access at a run-time offset can touch. An
/// index that is scaled to an offset does not wrap, since the access is within
/// its object, and nor does a counter that climbs in small steps. Unsigned
/// arithmetic with large numbers, as in a hash, may.
#ifndef MASKPASS_LIB_FRONTEND_VALUES_SPANS_H
#define MASKPASS_LIB_FRONTEND_VALUES_SPANS_H

#include "maskpass/Program/Builder.h"

#include "llvm/ADT/DenseMap.h"

namespace maskpass {

/// The numbers in [Min, Max] that are Anchor plus a multiple of Step.
struct Span {
  static constexpr int64_t Limit = int64_t(1) << 31;
  int64_t Min = -Limit, Max = Limit, Anchor = 0, Step = 1;

  static Span only(int64_t V) { return {V, V, V, 0}; }
  Span joined(const Span &O) const;
  Span within(int64_t Low, int64_t High) const;
  /// The least member; above Max if there is none.
  int64_t first() const;
  bool operator==(const Span &O) const {
    return Min == O.Min && Max == O.Max && Step == O.Step;
  }
};

/// What a branch that was taken says about a value.
struct Bound {
  ValueId Of;
  int64_t Min, Max;
  bool operator==(const Bound &O) const {
    return Of == O.Of && Min == O.Min && Max == O.Max;
  }
};
using Bounds = llvm::SmallVector<Bound, 0>;

class Spans {
public:
  explicit Spans(Builder &B) : B(B) {}

  Span of(ValueId V, const Bounds &Known, unsigned Depth = 0);
  void setParam(ValueId Param, Span S) { Params[Param] = S; }
  /// The source multiplies these in a type that wraps.
  void noteWrapping(ValueId A, ValueId C);
  /// Adds what follows from Test having this outcome.
  void assume(ValueId Test, bool Outcome, Bounds &Known);

private:
  Span fromOperands(ValueId V, const Bounds &Known, unsigned Depth);

  Builder &B;
  llvm::DenseMap<ValueId, Span> Params;
  llvm::SmallVector<uint32_t> WrappingFactors;
};

} // namespace maskpass

#endif
