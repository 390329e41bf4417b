//===- JoinNumbers.cpp - Public words on paths that join ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "JoinNumbers.h"

#include <numeric>

using namespace llvm;

namespace maskpass::verify {
namespace {

constexpr uint64_t LostClass = ~uint64_t(0);

/// Nothing if one of its multiples is none of By.
std::optional<Number> divide(Numbers &Table, Number A, int32_t By) {
  const Sum &Parts = Table[A.Terms];
  if (int64_t(int32_t(A.Const)) % By != 0 ||
      (A.Terms != 0 && int64_t(Parts.Factor) % By != 0))
    return std::nullopt;
  return Table.scale({0, Parts.Primitive}, int64_t(Parts.Factor) / By)
      .plus(int64_t(int32_t(A.Const)) / By);
}

} // namespace

uint64_t NumberJoin::classOf(const Subject &Entry, Value V,
                             const Facts &Known) {
  if (V.kind() != Value::Public)
    return 0;
  const Sum &Parts = Entry.Table[V.number().Terms];
  if (Parts.Lost)
    return LostClass;
  if (Parts.Tracked != 0 || !Entry.Handed.hasGlobals())
    return Parts.Tracked;
  const auto Global = Entry.Handed.globalAt(Known.sampleOf(V.number()));
  return Global ? Make_64(*Global + 1, 0) : 0;
}

/// The symbols that pick an element stay apart from those that count bytes.
Number NumberJoin::part(Number Whole, bool Elements) {
  Number Picked;
  for (const Term T : Table[Whole.Terms].Terms)
    if (Table.symbol(T.Of).Is == Symbol::Element)
      Picked = Table.add(Picked, Table.of(T.Of, T.Times));
  return Elements ? Picked : Table.subtract(Whole, Picked);
}

/// What is left of Arriving - Kept, once the counts in Kept have their values.
Number NumberJoin::unexplained(Number Kept, Number Arriving) {
  Number Left = Arriving.plus(-Kept.Const);
  std::optional<Term> Open;
  for (const Term T : Table[Kept.Terms].Terms) {
    Number Own = Table.of(T.Of);
    if (Counts && Counts->count(T.Of)) {
      const auto [Known, IsNew] = Solved.try_emplace(T.Of);
      Own = Known->second;
      if (IsNew)
        Open = T;
    }
    Left = Table.subtract(Left, Table.scale(Own, T.Times));
  }
  if (!Open)
    return Left;
  const std::optional<Number> Quotient = divide(Table, Left, Open->Times);
  Solved[Open->Of] = Quotient.value_or(Number{});
  return Quotient ? Number{} : Left;
}

Number NumberJoin::standFor(Number Difference, bool Elements, bool IsPointer,
                            uint64_t Location) {
  int32_t Factor = Difference.Const;
  if (!Difference.isConstant()) {
    const int64_t OfTerms = Table[Difference.Terms].Factor;
    Factor = std::gcd(OfTerms, int64_t(Factor)) * (OfTerms < 0 ? -1 : 1);
  }
  const Number Unit = *divide(Table, Difference, Factor);
  const auto [Known, IsNew] =
      Differences.try_emplace({Unit.Const, Unit.Terms, IsPointer});
  if (IsNew) {
    Symbol New;
    New.Is = Elements ? Symbol::Element : Symbol::Joined;
    New.Counts = Counts != nullptr;
    New.MovesPointer = IsPointer;
    New.Witness = OfArriving.sampleOf(Unit);
    New.Cause = Entry.causeAt({Point, Location});
    if (!Counts && Unit.isConstant())
      New.Ones = 1;
    for (const Term T : Table[Unit.Terms].Terms)
      New.Origin = std::max(New.Origin, Table.symbol(T.Of).Origin);
    Known->second = Table.create(New);
    if (Counts) {
      const SymbolId Id = Table[Known->second.Terms].Terms[0].Of;
      Counts->insert(Id);
      Solved[Id] = Unit;
    }
  }
  return Table.scale(Known->second, Factor);
}

Value NumberJoin::join(Value Kept, Value Arriving, uint64_t Location) {
  // At the head of a loop, equal words say that their counts have not changed.
  if (Kept == Arriving &&
      (!Counts || Kept.kind() != Value::Public || Kept.isConstant()))
    return Kept;
  const uint64_t Class = classOf(Entry, Kept, OfKept);
  const uint64_t Other = classOf(Entry, Arriving, OfArriving);
  if (Class == LostClass)
    return Kept == Arriving || Table.asSymbol(Kept.number())
               ? Kept
               : Table.lost(Table[Kept.number().Terms].Cause);
  const bool AreNumbers = Kept.kind() == Value::Public &&
                          Arriving.kind() == Value::Public &&
                          Kept.turn() == Arriving.turn();
  if (Class != Other || (Class != 0 && !AreNumbers))
    return Table.lost(Other == LostClass ? Table[Arriving.number().Terms].Cause
                                         : Entry.causeAt({Point, Location}));
  if (!AreNumbers)
    return Value::anyPublic();

  Number Joined = Kept.number();
  for (const bool Elements : {false, true})
    if (const Number Left = unexplained(part(Kept.number(), Elements),
                                        part(Arriving.number(), Elements));
        Left != Number{})
      Joined = Table.add(
          Joined,
          standFor(Left, Elements,
                   Class != 0 && Entry.pointsAmongShares(Kept.number(), OfKept),
                   Location));
  if (!Counts) {
    const auto Offset = [&](Number N) {
      return Number{N.Const, Table[N.Terms].Rest};
    };
    Ranges.emplace_back(Offset(Joined), OfKept.rangeOf(Offset(Kept.number()))
                                            .unionWith(OfArriving.rangeOf(
                                                Offset(Arriving.number()))));
  }
  return Value(Joined).rotated(Kept.turn());
}

bool NumberJoin::joinFacts(Facts &Kept) {
  const bool Changed = Kept.join(OfArriving, /*Widen=*/Counts != nullptr);
  for (const auto &[Joined, Range] : Ranges)
    if (!Range.contains(Kept.rangeOf(Joined)))
      Kept.restrict(Joined, Range);
  return Changed;
}

} // namespace maskpass::verify
