//===- Loops.h - The order in which a gadget visits its shares ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A gadget on many shares repeats one small step: describePair() for a
/// product, and a_i ^= r; a_j ^= r for a refresh. Here is the structure around
/// that step. The wires of a gadget in line come from unrolling it, and loops
/// and routines take their bounds from it.
///
/// A product on 5 shares, as bands of rows with the columns that they meet:
///
///   risingRows(5)       {0}  {1: 0}  {2: 0 1}  {3: 0 1 2}  {4: 0 1 2 3}
///   fallingRows(5)      {2 3: 4 0 1}  {0 1: 4}
///   zigzagBands(5)      {0 1: 2 3 4}  {4 3: 2}  {2}
#ifndef MASKPASS_GADGETS_LOOPS_H
#define MASKPASS_GADGETS_LOOPS_H

#include "maskpass/Gadgets/Gadget.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

#include <optional>

namespace maskpass {

/// Shares that stay in registers, and the others that pass by them.
struct Band {
  llvm::SmallVector<unsigned, 2> Rows;
  std::vector<unsigned> Columns;
  /// Whether a column, not a row, is share 0 of describePair().
  bool ColumnFirst = false;
  /// Whether the rows have met each other in an earlier band.
  bool RowsHaveMet = false;

  /// Two rows meet each other first. Then each column meets each row.
  std::vector<std::pair<unsigned, unsigned>> pairs() const;
};

/// A product as two nested loops. Pass p of the outer one has the Height rows
/// from FirstRow + p * RowStep. Their columns are Spare, then all shares below.
struct ProductLoops {
  unsigned Height = 1, FirstRow = 0;
  int RowStep = 1;
  unsigned Passes = 0;
  /// A share that is in no row.
  std::optional<unsigned> Spare;
  /// If empty, the inner loop rises from share 0. Otherwise there is one for
  /// each of these widths. It takes strips of adjacent columns from the top for
  /// as long as they fit, and rises within a strip.
  llvm::SmallVector<unsigned, 2> Strips;
  bool ColumnFirst = false;

  std::vector<Band> unroll() const;
};

/// One row at a time. Pass 0 has no columns, and only starts share 0. This is
/// the order in line, where few words are then live.
ProductLoops risingRows(unsigned Shares);
/// Two rows at a time, which halves the loads. Compact gives one short loop.
ProductLoops fallingRows(unsigned Shares, bool Compact = false);
/// Two rows at a time, for code without loops: the next rows are the columns
/// that have just been in registers. A band's rows are finished after it.
std::vector<Band> zigzagBands(unsigned Shares);

/// A product on the first Rest shares, and then Count tiles of Width shares. A
/// tile is a product of its own, after which all shares below it pass by as
/// rows: share 0 alone if Rest is odd, and the others two at a time.
struct ProductTiles {
  unsigned Rest, Count, Width;

  std::vector<Band> unroll() const;
};
/// Tiles of up to MostWidth shares that leave few over.
ProductTiles productTiles(unsigned Shares, unsigned MostWidth);

/// Fills the empty G with Pair, in this order. Each c_i starts as Diagonal when
/// it is first needed.
Gadget describeByPairs(Gadget G, const Gadget &Diagonal, const Gadget &Pair,
                       llvm::ArrayRef<Band> Bands);

/// A row of GadgetKind::Thrifty. The rows go from the last to the first.
struct ThriftyRow {
  /// Runs of describeThriftyStep(), each on two columns, from the last down.
  unsigned Steps = 0;
  /// Whether the column next to the row is left over, for ISW's step.
  bool EndsWithPair = false;
  /// Whether it then draws the random of its own column, and adds that too.
  bool DrawsRandom = false, AddsRandom = false;
};
ThriftyRow thriftyRow(unsigned Shares, unsigned Row);

/// A part of the refresh of Battistello, Coron, Prouff and Zeitoun (CHES 2016).
struct RefreshPhase {
  enum Kind : uint8_t {
    /// A step on shares First + k and First + Count + k, for each k < Count.
    Layer,
    /// The same refresh on the Count shares from First.
    Half,
  };
  Kind What;
  unsigned First, Count;
};
/// From this many shares, GadgetKind::Refresh is made of halvingPhases().
constexpr unsigned FewestSharesForHalving = 5;
/// For 9 shares: a layer of 4, the halves 0..3 and 4..8, and the layer again.
llvm::SmallVector<RefreshPhase, 4> halvingPhases(unsigned Shares);

/// Whether an emitter with routines of its own has one for this gadget.
bool hasTunedRoutine(GadgetKind Kind, unsigned Shares);

} // namespace maskpass

#endif
