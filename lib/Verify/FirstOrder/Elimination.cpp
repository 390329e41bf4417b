//===- Elimination.cpp - Decides whether bits depend on secrets -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file If a row is m ^ f for a mask m that stands in no product, that row is
/// uniform whatever f is. Once m is eliminated from the other rows, it is also
/// independent of them. What is left after that is counted out.
///
///   m ^ s                  becomes    uniform, and is dropped
///   m ^ (n & s)                       s ^ (n & s), which depends on s

#include "Polynomials.h"

#include "maskpass/Support/GF2.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"

#include <map>

using namespace llvm;

namespace maskpass::verify {
namespace {

constexpr unsigned MaxCountedVariables = 18;
constexpr uint64_t MaxMatrixBits = uint64_t(1) << 31;

/// Rows as bit vectors over their terms, then over one column for each row.
class TermMatrix {
public:
  /// Without Naming, the new variables are left out of the result.
  TermMatrix(Polynomials &Ring, ArrayRef<Poly *> Rows, bool Naming)
      : Ring(Ring), Rows(Rows), Naming(Naming) {
    for (const Poly *P : Rows)
      append_range(Columns, *P);
    Ring.Steps += 10 * Columns.size();
    sort(Columns);
    Columns.erase(std::unique(Columns.begin(), Columns.end()), Columns.end());
    Old = Columns.size();
    if (uint64_t(Old + Rows.size()) * Rows.size() > MaxMatrixBits)
      return;
    for (const auto &[Row, P] : enumerate(Rows)) {
      BitVector &Vector = Bits.emplace_back(Old + Rows.size());
      for (const Term T : *P)
        Vector.set(columnOf(T));
      Open.push_back(Row);
    }
  }

  /// Returns how many rows became masks.
  size_t eliminateMasks() {
    for (size_t Before = 0; Before != Open.size() && !Ring.isSpent();) {
      Before = Open.size();
      const BitVector Free = freeMasks();
      for (size_t I = 0; I < Open.size() && !Ring.isSpent();) {
        const int Column = firstCommon(Bits[Open[I]], Free);
        if (Column < 0)
          ++I;
        else
          pivot(I, Column, Variable::Mask);
      }
    }
    return Columns.size() - Old;
  }

  /// Gives a name to each sum of terms without masks that is all that a row
  /// has beside new variables.
  void nameSecrets() {
    BitVector Secret(Old), Masked(Old);
    for (unsigned Column = 0; Column < Old; ++Column) {
      if (Ring.hasMask(Columns[Column]))
        Masked.set(Column);
      else if (Ring.hasSecret(Columns[Column]))
        Secret.set(Column);
    }
    erase_if(Open, [&](unsigned Row) { return Bits[Row].anyCommon(Masked); });
    for (size_t I = 0; I < Open.size() && !Ring.isSpent();) {
      const int Column = firstCommon(Bits[Open[I]], Secret);
      const int Next = Column < 0 ? -1 : Bits[Open[I]].find_next(Column);
      const bool Plain = Column >= 0 && Ring.isVariable(Columns[Column]) &&
                         (Next < 0 || unsigned(Next) >= Old);
      if (Column < 0 || Plain)
        ++I;
      else
        pivot(I, Column, Variable::DerivedSecret);
    }
  }

  void writeBack() {
    for (const auto &[Vector, P] : zip(Bits, Rows)) {
      P->clear();
      for (const unsigned Column : Vector.set_bits())
        if (Naming || Column < Old)
          P->push_back(Columns[Column]);
    }
  }

private:
  unsigned columnOf(Term T) const {
    return std::lower_bound(Columns.begin(), Columns.begin() + Old, T) -
           Columns.begin();
  }

  static int firstCommon(const BitVector &Row, const BitVector &Wanted) {
    for (const auto &[Index, Block] : enumerate(Wanted.getData()))
      if (const auto Both = Block & Row.getData()[Index])
        return int(Index * 8 * sizeof Block) + countr_zero(Both);
    return -1;
  }

  BitVector freeMasks() {
    BitVector Used(Old + Rows.size());
    for (const unsigned Row : Open)
      Used |= Bits[Row];
    Used.resize(Old);
    BitVector Free = Used;
    for (const unsigned Column : Used.set_bits()) {
      const Term T = Columns[Column];
      if (Ring.isVariable(T) && Ring.hasMask(T))
        continue;
      Free.reset(Column);
      for (const Term Factor : Ring.factors(T))
        if (const unsigned At = columnOf(Factor); Columns[At] == Factor)
          Free.reset(At);
    }
    Ring.Steps += Open.size() * (1 + Old / 64) + 10 * Old;
    return Free;
  }

  /// Makes the open row I a new variable, in place of the term in Column.
  void pivot(size_t I, unsigned Column, Variable Kind) {
    BitVector &Row = Bits[Open[I]];
    Open.erase(Open.begin() + I);
    const unsigned New = Columns.size();
    Columns.push_back(Naming ? Ring.add(Kind) : 0);
    BitVector Kept(Row.size());
    if (Kind != Variable::Mask) {
      // The new masks, and the constant, are no part of the secret.
      Kept = Row;
      Kept.reset(Columns[0] == 0, Old);
      Row ^= Kept;
    }
    Row.set(New);
    const auto BitsOf = [&](unsigned Other) -> BitVector & {
      return Bits[Other];
    };
    const uint64_t Changed =
        gf2::eliminate(map_range(Open, BitsOf), Row, Column);
    Ring.Steps += Changed * (1 + Row.size() / 128) + Open.size();
    Row = std::move(Kept.set(New));
  }

  Polynomials &Ring;
  const ArrayRef<Poly *> Rows;
  const bool Naming;
  /// The first Old are the terms that the rows had.
  std::vector<Term> Columns;
  unsigned Old = 0;
  std::vector<BitVector> Bits;
  std::vector<unsigned> Open;
};

SmallVector<Term, 16> variablesOf(const Polynomials &Ring,
                                  ArrayRef<Poly *> Rows) {
  SmallVector<Term, 16> All;
  for (const Poly *P : Rows)
    for (const Term T : *P)
      append_range(All, Ring.factors(T));
  sort(All);
  All.erase(std::unique(All.begin(), All.end()), All.end());
  return All;
}

bool hasSecret(const Polynomials &Ring, ArrayRef<Poly *> Rows) {
  return any_of(Rows, [&](const Poly *P) {
    return any_of(*P, [&](Term T) { return Ring.hasSecret(T); });
  });
}

/// P, with Mask ^ Shift in place of Mask.
Poly shifted(Polynomials &Ring, const Poly &P, Term Mask, const Poly &Shift) {
  Poly Factor;
  for (const Term T : P) {
    const SmallVector<Term, 4> Variables = Ring.factors(T);
    if (!is_contained(Variables, Mask))
      continue;
    Poly Others = {0};
    for (const Term Each : Variables)
      if (Each != Mask)
        Others = Ring.multiply(Others, {Each});
    Factor = Factor ^ Others;
  }
  return P ^ Ring.multiply(Factor, Shift);
}

/// Adding a secret to a mask leaves the mask uniform. This does so wherever it
/// removes that secret, as from (m ^ s) & n.
void absorbSecrets(Polynomials &Ring, ArrayRef<Poly *> Rows) {
  const SmallVector<Term, 16> Variables = variablesOf(Ring, Rows);
  for (const Term Secret : Variables) {
    if (!Ring.hasSecret(Secret) || Ring.isSpent())
      continue;
    for (const Term Mask : Variables) {
      if (!Ring.hasMask(Mask))
        continue;
      std::vector<Poly> Tried;
      const bool Removes = all_of(Rows, [&](const Poly *P) {
        Ring.Steps += 100 * (1 + P->size());
        Poly *Row = &Tried.emplace_back(shifted(Ring, *P, Mask, {Secret}));
        return !is_contained(variablesOf(Ring, Row), Secret);
      });
      if (!Removes)
        continue;
      for (const auto &[Row, Better] : zip(Rows, Tried))
        *Row = std::move(Better);
      break;
    }
  }
}

/// Compares the distributions for all values of the secrets, under each of the
/// public values.
Dependence countOut(Polynomials &Ring, ArrayRef<Poly *> Rows) {
  SmallVector<Term, 16> Variables = variablesOf(Ring, Rows);
  if (Variables.size() > MaxCountedVariables || Rows.size() > 64 ||
      Ring.isSpent())
    return Dependence::Unknown;
  const unsigned Masks =
      partition(Variables, [&](Term T) { return Ring.hasMask(T); }) -
      Variables.begin();
  const unsigned Hidden =
      std::partition(Variables.begin() + Masks, Variables.end(),
                     [&](Term T) { return Ring.hasSecret(T); }) -
      Variables.begin();

  // The Moebius transform turns coefficients into values, for all rows at once.
  std::vector<uint64_t> Values(size_t(1) << Variables.size());
  for (const auto &[Row, P] : enumerate(Rows))
    for (const Term T : *P) {
      size_t Point = 0;
      for (const Term Factor : Ring.factors(T))
        Point |= size_t(1) << (find(Variables, Factor) - Variables.begin());
      Values[Point] ^= uint64_t(1) << Row;
    }
  for (size_t Bit = 1; Bit < Values.size(); Bit *= 2)
    for (size_t Point = 0; Point < Values.size(); ++Point)
      if ((Point & Bit) != 0)
        Values[Point] ^= Values[Point ^ Bit];
  Ring.Steps += 2 * Values.size() * Variables.size();

  const size_t Each = size_t(1) << Masks;
  for (auto First = Values.begin(); First != Values.end(); First += Each) {
    std::sort(First, First + Each);
    const size_t ForZeros = size_t(First - Values.begin()) >> Hidden << Hidden;
    if (!std::equal(First, First + Each, &Values[ForZeros]))
      return any_of(Variables, [&](Term T) { return Ring.hasDerivedSecret(T); })
                 ? Dependence::Unknown
                 : Dependence::Proved;
  }
  return Dependence::None;
}

/// For rows that are linked through their masks, and have none that is free.
Dependence decideRest(Polynomials &Ring, ArrayRef<Poly *> Rows) {
  constexpr unsigned Few = 8, TooMany = 512;
  if (!hasSecret(Ring, Rows))
    return Dependence::None;
  if (const size_t Count = variablesOf(Ring, Rows).size();
      Count > Few && Count < TooMany)
    absorbSecrets(Ring, Rows);
  return hasSecret(Ring, Rows) ? countOut(Ring, Rows) : Dependence::None;
}

bool hasFreeMask(const Polynomials &Ring, const Poly &Row) {
  return any_of(reverse(Row), [&](Term Mask) {
    return Ring.isVariable(Mask) && Ring.hasMask(Mask) &&
           none_of(Row, [&](Term T) {
             return !Ring.isVariable(T) && is_contained(Ring.factors(T), Mask);
           });
  });
}

} // namespace

void changeBasis(Polynomials &Ring, ArrayRef<Poly *> Rows) {
  for (const auto &Group : Ring.components(Rows)) {
    TermMatrix Dense(Ring, Group, /*Naming=*/true);
    Dense.eliminateMasks();
    Dense.nameSecrets();
    Dense.writeBack();
  }
}

Dependence dependenceOnSecrets(Polynomials &Ring, std::vector<Poly> Rows) {
  SmallVector<Poly *, 64> All(make_pointer_range(Rows));
  // Given the secrets, groups without a common mask are independent.
  Dependence Worst = Dependence::Uniform;
  for (const auto &Group : Ring.components(All)) {
    if (Group.size() == 1 && hasFreeMask(Ring, *Group[0]))
      continue;
    if (Group.size() > 1) {
      TermMatrix Dense(Ring, Group, /*Naming=*/false);
      if (Dense.eliminateMasks() == Group.size())
        continue;
      Dense.writeBack();
    }
    for (const auto &Rest : Ring.components(Group))
      Worst = std::max(Worst, decideRest(Ring, Rest));
  }
  return Ring.isSpent() ? Dependence::Unknown : Worst;
}

} // namespace maskpass::verify
