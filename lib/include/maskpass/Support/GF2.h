//===- GF2.h - Gaussian elimination on dense vectors of bits --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file An Echelon takes vectors one by one, and keeps what is new in each as
/// a row. A row's lowest or highest bit is its pivot, and no two have the same.
/// A tag is added up along with its vector, so it can say where a sum came
/// from. With the lowest bit as the pivot:
///
///   insert(0110, tag 001)    row 0110, tag 001
///   insert(1010, tag 010)    row 1100, tag 011
///   reduce(1101, tag 000)    leaves 0001, tag 011: 1101 = 0001 + 0110 + 1010
///
/// A vector is an unsigned integer, an llvm::BitVector of any length, or a
/// class with ^=, [], any() and first(), its lowest set bit.
#ifndef MASKPASS_SUPPORT_GF2_H
#define MASKPASS_SUPPORT_GF2_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/bit.h"

#include <cassert>
#include <cstdint>
#include <type_traits>
#include <utility>
#include <vector>

namespace maskpass::gf2 {

enum class Pivot : uint8_t { Lowest, Highest };

struct NoTag {
  NoTag &operator^=(NoTag) { return *this; }
};

template <class Vector> bool hasBit(const Vector &V, unsigned Column) {
  if constexpr (std::is_integral_v<Vector>)
    return (V >> Column & 1) != 0;
  else if constexpr (std::is_same_v<Vector, llvm::BitVector>)
    return Column < V.size() && V[Column];
  else
    return V[Column];
}

/// -1 if V is zero.
template <Pivot Where, class Vector> int leadOf(const Vector &V) {
  constexpr bool Lowest = Where == Pivot::Lowest;
  if constexpr (std::is_integral_v<Vector>) {
    return Lowest && V != 0 ? llvm::countr_zero(V) : llvm::bit_width(V) - 1;
  } else if constexpr (std::is_same_v<Vector, llvm::BitVector>) {
    if (!Lowest || V.empty())
      return V.find_last();
    // Twice as quick as find_first(), which masks each word.
    for (const auto &Bits : V.getData())
      if (Bits != 0)
        return (&Bits - V.getData().data()) * 8 * sizeof Bits +
               llvm::countr_zero(Bits);
    return -1;
  } else {
    static_assert(Lowest, "this vector only knows its lowest bit");
    return V.any() ? int(V.first()) : -1;
  }
}

/// One step, for callers that choose their own pivots: adds Row, which is none
/// of Others, to each of them that has Column. Returns how many did.
template <class Range, class Vector>
unsigned eliminate(Range &&Others, const Vector &Row, unsigned Column) {
  unsigned Changed = 0;
  for (Vector &Other : Others)
    if (hasBit(Other, Column)) {
      Other ^= Row;
      ++Changed;
    }
  return Changed;
}

template <class Vector, Pivot Where, class Tag = NoTag> class Echelon {
  /// BitVectors may be long and many, so their rows are found by column.
  static constexpr bool Indexed = std::is_same_v<Vector, llvm::BitVector>;

public:
  struct Row {
    Vector Bits;
    Tag Sum;
    unsigned Column;
  };

  void reserve(unsigned Rank) { Rows.reserve(Rank); }
  unsigned rank() const { return Rows.size(); }
  /// In the order of their insertion.
  llvm::ArrayRef<Row> rows() const { return Rows; }

  /// Adds rows to V until it has no pivot, and their tags to Sum. What is left
  /// is linear in V, and zero just if V is in the span.
  void reduce(Vector &V, Tag &Sum) const {
    for (bool Again = true; std::exchange(Again, false);)
      for (const Row &R : Rows)
        if (hasBit(V, R.Column)) {
          V ^= R.Bits;
          Sum ^= R.Sum;
          // Such a row may bring back the pivot of an earlier one.
          Again = Indexed;
        }
  }
  Vector reduced(Vector V) const {
    Tag Unused = {};
    reduce(V, Unused);
    return V;
  }
  bool contains(const Vector &V) const { return leadOf<Where>(reduced(V)) < 0; }

  /// Stops as soon as the lead of V is no pivot, and returns that lead, or -1
  /// if V is in the span. Added sees each row that is added.
  template <class Visitor>
  int reduceLead(Vector &V, Tag &Sum, Visitor Added) const {
    static_assert(Indexed, "for short vectors, reduce() is as quick");
    int Lead = leadOf<Where>(V);
    for (; size_t(Lead) < RowAt.size() && RowAt[Lead] != NoRow;
         Lead = leadOf<Where>(V)) {
      const Row &R = Rows[RowAt[Lead]];
      V ^= R.Bits;
      Sum ^= R.Sum;
      Added(R);
    }
    return Lead;
  }
  int reduceLead(Vector &V, Tag &Sum) const {
    return reduceLead(V, Sum, [](const Row &) {});
  }

  /// V is what reduce() or reduceLead() left, and is not zero.
  void append(Vector V, Tag Sum = {}) {
    const int Column = leadOf<Where>(V);
    assert(Column >= 0 && "zero is no row");
    if constexpr (Indexed) {
      if (size_t(Column) >= RowAt.size())
        RowAt.resize(Column + 1, NoRow);
      RowAt[Column] = Rows.size();
    }
    Rows.push_back({std::move(V), std::move(Sum), unsigned(Column)});
  }

  /// False if V is in the span already. A BitVector's row may keep the pivots
  /// of earlier rows behind its own; other rows have none.
  bool insert(Vector V, Tag Sum = {}) {
    if constexpr (Indexed)
      reduceLead(V, Sum);
    else
      reduce(V, Sum);
    if (leadOf<Where>(V) < 0)
      return false;
    append(std::move(V), std::move(Sum));
    return true;
  }

  /// Takes back all but the first Rank rows.
  void truncate(unsigned Rank) {
    for (; Rows.size() > Rank; Rows.pop_back())
      if constexpr (Indexed)
        RowAt[Rows.back().Column] = NoRow;
  }

private:
  static constexpr unsigned NoRow = ~0u;

  llvm::SmallVector<Row, std::is_integral_v<Vector> ? 8 : 0> Rows;
  std::conditional_t<Indexed, std::vector<unsigned>, NoTag> RowAt;
};

} // namespace maskpass::gf2

#endif
