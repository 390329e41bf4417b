//===- Loops.cpp - The order in which a gadget visits its shares ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "maskpass/Gadgets/Loops.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace maskpass {

std::vector<std::pair<unsigned, unsigned>> Band::pairs() const {
  std::vector<std::pair<unsigned, unsigned>> All;
  if (Rows.size() == 2 && !RowsHaveMet)
    All.emplace_back(Rows[0], Rows[1]);
  for (unsigned Column : Columns)
    for (unsigned Row : Rows)
      All.push_back(ColumnFirst ? std::pair(Column, Row)
                                : std::pair(Row, Column));
  return All;
}

std::vector<Band> ProductLoops::unroll() const {
  std::vector<Band> Bands(Passes);
  for (auto [Pass, Each] : enumerate(Bands)) {
    unsigned Below = FirstRow + int(Pass) * RowStep;
    append_range(Each.Rows, seq(Below, Below + Height));
    Each.ColumnFirst = ColumnFirst;
    if (Spare)
      Each.Columns.push_back(*Spare);
    if (Strips.empty())
      append_range(Each.Columns, seq(Below));
    for (unsigned Width : Strips)
      for (; Below >= Width; Below -= Width)
        append_range(Each.Columns, seq(Below - Width, Below));
  }
  return Bands;
}

ProductLoops risingRows(unsigned Shares) {
  ProductLoops Loops;
  Loops.Passes = Shares;
  Loops.ColumnFirst = true;
  return Loops;
}

ProductLoops fallingRows(unsigned Shares, bool Compact) {
  assert(Shares >= 2 && "no two rows");
  ProductLoops Loops;
  Loops.Height = 2;
  Loops.Passes = Shares / 2;
  Loops.FirstRow = 2 * (Loops.Passes - 1);
  Loops.RowStep = -2;
  if (Shares % 2)
    Loops.Spare = Shares - 1;
  if (Compact)
    Loops.Strips = {1};
  else
    Loops.Strips = {8, 2};
  return Loops;
}

std::vector<Band> zigzagBands(unsigned Shares) {
  std::vector<Band> Bands;
  std::vector<unsigned> Left;
  append_range(Left, seq(Shares));
  while (!Left.empty()) {
    Band &Next = Bands.emplace_back();
    append_range(Next.Rows, ArrayRef(Left).take_front(2));
    Next.Columns = ArrayRef(Left).drop_front(Next.Rows.size());
    Left.assign(Next.Columns.rbegin(), Next.Columns.rend());
  }
  return Bands;
}

std::vector<Band> ProductTiles::unroll() const {
  std::vector<Band> Bands = zigzagBands(Rest);
  for (unsigned Tile = 0; Tile < Count; ++Tile) {
    const unsigned First = Rest + Tile * Width;
    for (Band &Own : zigzagBands(Width)) {
      for (unsigned &Share : concat<unsigned>(Own.Rows, Own.Columns))
        Share += First;
      Bands.push_back(std::move(Own));
    }
    for (unsigned Row = 0, Height; Row < First; Row += Height) {
      Height = Row == 0 && Rest % 2 ? 1 : 2;
      Band &Below = Bands.emplace_back();
      append_range(Below.Rows, seq(Row, Row + Height));
      append_range(Below.Columns, seq(First, First + Width));
      Below.RowsHaveMet = true;
    }
  }
  return Bands;
}

ProductTiles productTiles(unsigned Shares, unsigned MostWidth) {
  // The rest is written out too, so it must be short.
  unsigned Width = MostWidth & ~1u;
  while (Width > 2 && 2 * (Shares % Width) >= MostWidth)
    Width -= 2;
  return {Shares % Width, Shares / Width, Width};
}

Gadget describeByPairs(Gadget G, const Gadget &Diagonal, const Gadget &Pair,
                       ArrayRef<Band> Bands) {
  auto OperandsAt = [&](ArrayRef<unsigned> Shares) {
    std::vector<WireId> Inputs;
    for (unsigned Operand = 0; Operand < G.Operands; ++Operand)
      for (unsigned Share : Shares)
        Inputs.push_back(G.input(Operand, Share));
    return Inputs;
  };
  std::vector<std::optional<WireId>> C(G.Shares);
  auto SoFar = [&](unsigned I) {
    if (!C[I])
      C[I] = G.instantiate(Diagonal, OperandsAt(I))[0];
    return *C[I];
  };
  for (const Band &Each : Bands) {
    for_each(Each.Rows, SoFar);
    for (auto [I, J] : Each.pairs()) {
      std::vector<WireId> Inputs = OperandsAt({I, J});
      Inputs.insert(Inputs.end(), {SoFar(I), SoFar(J)});
      const std::vector<WireId> Next = G.instantiate(Pair, Inputs);
      C[I] = Next[0];
      C[J] = Next[1];
    }
  }
  for (unsigned I = 0; I < G.Shares; ++I)
    G.Outputs.push_back(SoFar(I));
  return G;
}

ThriftyRow thriftyRow(unsigned Shares, unsigned Row) {
  const unsigned Columns = Shares - 1 - Row;
  const bool Odd = Columns % 2;
  return {Columns / 2, Odd, Odd && Row > 0, Odd && Row % 2};
}

SmallVector<RefreshPhase, 4> halvingPhases(unsigned Shares) {
  const unsigned Half = Shares / 2;
  const RefreshPhase Layer = {RefreshPhase::Layer, 0, Half};
  if (Shares <= 2)
    return {Layer};
  return {Layer,
          {RefreshPhase::Half, 0, Half},
          {RefreshPhase::Half, Half, Shares - Half},
          Layer};
}

bool hasTunedRoutine(GadgetKind Kind, unsigned Shares) {
  // On three shares the refresh is not a list of steps.
  if (Kind == GadgetKind::Refresh)
    return Shares == 2 || Shares >= 4;
  return Kind == GadgetKind::Isw || Kind == GadgetKind::Pini;
}

} // namespace maskpass
