//===- Echelon.h - A basis that grows and shrinks -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_PROBING_ECHELON_H
#define MASKPASS_LIB_PROBING_ECHELON_H

#include "Vector.h"

#include <vector>

namespace maskpass::probing {

/// Vectors with distinct leading variables. Each carries a tag, and the tag of
/// a sum is the XOR of the tags.
class Echelon {
public:
  Echelon(Variable Variables, Budget &Work);

  /// Reduces V, updating Tag, and keeps it unless it becomes zero. V's storage
  /// must outlive its stay.
  bool insert(Vector V, uint64_t &Tag);

  unsigned size() const { return Rows.size(); }
  Variable pivot(unsigned Row) const { return Rows[Row].Pivot; }
  /// Forgets all but the first rows.
  void truncate(unsigned Size);

  /// The one basis of the span in which no row holds another's pivot, by rising
  /// pivot. Appends its tags to Tags, and leaves this basis empty.
  Matrix takeCanonical(std::vector<uint64_t> *Tags = nullptr);

private:
  struct Row {
    /// Null if the row lies in Store, from Start.
    const Chunk *Borrowed;
    size_t Start;
    uint32_t Size;
    Variable Pivot;
    uint64_t Tag;
  };
  Vector vectorOf(const Row &R) const {
    return {R.Borrowed ? R.Borrowed : Store.data() + R.Start, R.Size};
  }

  static constexpr uint32_t NoRow = ~0u;
  Budget &Work;
  Adder Sums;
  std::vector<Row> Rows;
  std::vector<Chunk> Store;
  /// By variable, and as bits by group.
  std::vector<uint32_t> RowOf, PivotBits;
  VectorBuffer Reduced;
};

} // namespace maskpass::probing

#endif
