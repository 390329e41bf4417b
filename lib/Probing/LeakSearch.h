//===- LeakSearch.h - Looks for a combination that leaks ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file For a combination w, an operand A is hit if w lies in A + O, where O
/// is the span of the partners of the operands hit so far. A probe in A's
/// product then yields one share of w, and a share of the partner for free. If
/// w itself ends up in O, there is an attack. A subspace of candidates for w is
/// treated at once, and split only where an operand is hit by part of it.
///
///   p = w & x                 w is hit, so O = {x}
///   q = (w ^ x) & y           w ^ x is hit, so O = {x, y}: no attack yet
///   r = (w ^ y) & (w ^ x)     w ^ y is hit, so O has w ^ x, and with x also w
#ifndef MASKPASS_LIB_PROBING_LEAKSEARCH_H
#define MASKPASS_LIB_PROBING_LEAKSEARCH_H

#include "Operands.h"

namespace maskpass::probing {

class LeakSearch {
public:
  LeakSearch(const OperandTable &Table, Budget &Work);

  /// Whether some non-zero vector of a span is attacked. Gives up with Unknown
  /// after Limit steps.
  Verdict examine(uint32_t Span, uint64_t Limit);

  /// After Attack: the vector, and operands that it hits, in order.
  Vector leak() const { return Leak; }
  llvm::ArrayRef<OperandId> hits() const { return Hits; }

private:
  enum class Rule : uint8_t {
    /// An operand counts if every candidate hits it.
    All,
    /// It counts if any does. O is then an upper bound for each candidate.
    Any,
  };

  Verdict explore(const Matrix &Candidates);
  Verdict split(const Matrix &Candidates);
  Matrix subspace(const Matrix &Candidates, const WordSpace &Rows);
  bool knownSafe(const Matrix &Candidates) const;

  /// Grows O until nothing more is hit, or until the answer is clear.
  void close(const Matrix &Candidates, Rule How);
  void restart();
  void grow(Vector V, uint64_t Tag);
  void enqueue(uint32_t Span);
  /// Extends Exposed by the candidates that hit the span.
  WordSpace hitters(uint32_t Span, unsigned Enough);
  void freePartners(uint32_t Span);
  bool overLimit() const { return Work.exhausted() || Work.Spent > Deadline; }

  const OperandTable &Table;
  Budget &Work;
  uint64_t Deadline = 0;
  Adder Sums;
  /// The spans that have each variable as a pivot.
  std::vector<uint32_t> PivotStart, PivotSpans;
  std::vector<bool> SafeSpans;
  SpanSet SafeParts;
  VectorBuffer Leak;

  // The state of one closure.
  struct Progress {
    uint32_t Closure = 0;
    bool Queued = false, Tested = false, Hit = false, Free = false;
  };
  Progress &progress(uint32_t Span);
  struct Watch {
    Variable Pivot;
    uint32_t Span, Next;
  };
  /// Candidates + O. A row's tag is its part among the candidates.
  Echelon Basis;
  /// The candidates that lie in O.
  WordSpace Exposed;
  uint32_t Closure = 0;
  std::vector<Progress> Progresses;
  std::vector<uint32_t> Queue;
  /// A tested span can change only when one of the pivots that it had left over
  /// joins the basis. These are lists by variable, numbered from 1.
  std::vector<Watch> Watches;
  std::vector<uint32_t> FirstWatch;
  std::vector<OperandId> Hits;
  /// Spans that some candidates hit, and which ones.
  std::vector<std::pair<uint32_t, WordSpace>> Partial;
};

} // namespace maskpass::probing

#endif
