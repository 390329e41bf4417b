//===- JoinNumbers.h - Public words on paths that join --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A word that differs gets a symbol for the difference, and words with
/// the same difference get the same. So a loop keeps its pointers in step:
///
///   kept        arriving     joined
///   p + 4       p + 8        p + 4 + 4 k
///   n - 1       n - 2        n - 1 - k
///
/// The next pass arrives with p + 8 + 4 k and n - 2 - k. The first word makes
/// that k + 1 in the place of k, the second agrees, and so nothing changes.
#ifndef MASKPASS_LIB_VERIFY_PATHS_JOINNUMBERS_H
#define MASKPASS_LIB_VERIFY_PATHS_JOINNUMBERS_H

#include "Search.h"

namespace maskpass::verify {

class NumberJoin {
public:
  /// Counts has the symbols that earlier joins made at the head of this loop.
  /// It is null where paths just meet.
  NumberJoin(Subject &Entry, uint64_t Point, const Facts &OfKept,
             const Facts &OfArriving, std::set<SymbolId> *Counts)
      : Entry(Entry), Table(Entry.Table), Point(Point), OfKept(OfKept),
        OfArriving(OfArriving), Counts(Counts) {}

  /// Of two values that are public and not traced.
  Value join(Value Kept, Value Arriving, uint64_t Location);
  /// After the last word. True if the kept facts changed.
  bool joinFacts(Facts &Kept);

  /// What two values must have in common to be followed after a join.
  static uint64_t classOf(const Subject &Entry, Value V, const Facts &Known);

private:
  Number part(Number Whole, bool Elements);
  Number unexplained(Number Kept, Number Arriving);
  Number standFor(Number Difference, bool Elements, bool IsPointer,
                  uint64_t Location);

  Subject &Entry;
  Numbers &Table;
  const uint64_t Point;
  const Facts &OfKept, &OfArriving;
  std::set<SymbolId> *Counts;
  /// What each of Counts is on the arriving path.
  std::map<SymbolId, Number> Solved;
  std::map<std::tuple<uint32_t, TermsId, bool>, Number> Differences;
  std::vector<std::pair<Number, llvm::ConstantRange>> Ranges;
};

} // namespace maskpass::verify

#endif
