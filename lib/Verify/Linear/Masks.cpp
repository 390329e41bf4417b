//===- Masks.cpp - Changes of variables that take masks away --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Masks.h"

#include "maskpass/Support/GF2.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace maskpass::verify::ranks {
namespace {

/// Bits with independent masks, each of which stands for its newest.
class Basis {
public:
  bool insert(const Bit &Row) {
    if (!Rows.insert(Row.Masks, Row.Short))
      return false;
    const unsigned Column = Rows.rows().back().Column;
    Pivots.resize(std::max(Pivots.size(), Column + 1));
    Pivots.set(Column);
    return true;
  }
  auto rows() const { return Rows.rows(); }

  bool touches(const Bit &Row) const { return Row.Masks.anyCommon(Pivots); }
  bool spans(const Bit &Row) const {
    if (!touches(Row))
      return false;
    Bit Copy = Row;
    return Rows.reduceLead(Copy.Masks, Copy.Short) < 0;
  }

  /// Adds rows to Target until it has no pivot.
  void reduce(Bit &Target) {
    if (!touches(Target))
      return;
    if (Descending.size() != Rows.rank()) {
      Descending = to_vector<0>(make_pointer_range(rows()));
      sort(Descending,
           [](const auto *A, const auto *B) { return A->Column > B->Column; });
    }
    for (const auto *Row : Descending)
      if (gf2::hasBit(Target.Masks, Row->Column)) {
        Target.Masks ^= Row->Bits;
        Target.Short ^= Row->Sum;
      }
  }

private:
  using Echelon = gf2::Echelon<BitVector, gf2::Pivot::Highest, Digest>;

  Echelon Rows;
  BitVector Pivots;
  SmallVector<const Echelon::Row *, 0> Descending;
};

/// The equation Row = Variable, as a bit that is zero.
Bit equate(Bit Row, const Digest &Variable) {
  Row.Short ^= Variable;
  return Row;
}

} // namespace

void spend(ArrayRef<Bit> Spent, ArrayRef<Word *> Held, Variables &New,
           DenseSet<uint64_t> *Uniform) {
  Basis Gone;
  for (const Bit &Row : Spent)
    Gone.insert(Row);
  const size_t Rank = Gone.rows().size();
  if (Rank == 0)
    return;

  // The equations for the words that have share 0, and for the others. So what
  // is free of share 0 stays so.
  Basis WithShare0, Without;
  const auto ForEachCandidate = [&](bool HasShare0, const Basis &Equations,
                                    function_ref<void(const Bit &)> Take) {
    for (const Word *W : Held)
      if (((W->shares() & OfShare0) != 0) == HasShare0)
        for (uint32_t Left = W->masked();
             Left != 0 && Equations.rows().size() < Rank; Left &= Left - 1)
          if (Gone.spans((*W)[countr_zero(Left)]))
            Take((*W)[countr_zero(Left)]);
  };
  ForEachCandidate(true, WithShare0, [&](const Bit &Row) {
    WithShare0.insert(equate(Row, New.other(OfShare0)));
  });
  const auto TakeWithout = [&](const Bit &Row) {
    if (Without.spans(Row))
      return;
    // If share 0 has no use for it, as in a sharing of zero, it joins both.
    Digest Variable = New.other(0);
    if (WithShare0.rows().size() == Rank ||
        !WithShare0.insert(equate(Row, Variable)))
      Variable = New.other(OfShare1);
    Without.insert(equate(Row, Variable));
    if (Uniform)
      Uniform->insert(Variable.Rest);
  };
  ForEachCandidate(false, Without, TakeWithout);
  for (const auto &Row : Gone.rows())
    if (Without.rows().size() < Rank)
      TakeWithout({Row.Bits, Row.Sum.onlyMasks()});

  Word::rewrite(
      Held, [&](const Bit &Row) { return Gone.touches(Row); },
      [&](Bit &Row, unsigned Shares) {
        ((Shares & OfShare0) != 0 ? WithShare0 : Without).reduce(Row);
      });
}

void absorb(ArrayRef<Bit> Taken, ArrayRef<Word *> Held) {
  Basis Changed;
  for (const Bit &Row : Taken)
    Changed.insert(Row);
  Word::rewrite(
      Held, [&](const Bit &Row) { return Changed.touches(Row); },
      [&](Bit &Row, unsigned) {
        Bit Reduced = Row;
        Changed.reduce(Reduced);
        Reduced.Short.Masks = Row.Short.Masks;
        Row.Short = Reduced.Short;
      });
}

unsigned renumberMasks(ArrayRef<Word *> Held) {
  // A row is in the old masks, and its tag is the same in the new.
  gf2::Echelon<BitVector, gf2::Pivot::Highest, BitVector> Rows;
  Word::rewrite(
      Held, [](const Bit &) { return true; },
      [&](Bit &Row, unsigned) {
        BitVector Old = std::exchange(Row.Masks, BitVector());
        if (Rows.reduceLead(Old, Row.Masks) < 0)
          return;
        BitVector Own(Rows.rank() + 1);
        Own.set(Rows.rank());
        Rows.append(std::move(Old), Row.Masks ^= Own);
        Row.Masks = std::move(Own);
      });
  return Rows.rank();
}

void appendMaskedBits(const Word &W, std::vector<Bit> &All) {
  for (uint32_t Left = W.masked(); Left != 0; Left &= Left - 1)
    All.push_back(W[countr_zero(Left)]);
}

} // namespace maskpass::verify::ranks
