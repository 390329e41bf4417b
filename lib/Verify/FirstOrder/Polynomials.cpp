//===- Polynomials.cpp - Bits as polynomials in masks and secrets ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Polynomials.h"

#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace maskpass::verify {

Poly operator^(const Poly &A, const Poly &B) {
  Poly Sum;
  Sum.reserve(A.size() + B.size());
  std::set_symmetric_difference(A.begin(), A.end(), B.begin(), B.end(),
                                std::back_inserter(Sum));
  return Sum;
}

Term Polynomials::add(Variable Kind) {
  const Term New = Terms.size();
  Terms.push_back({New, 0, 0, 0, uint8_t(Kind)});
  return New;
}

SmallVector<Term, 4> Polynomials::factors(Term T) const {
  SmallVector<Term, 4> Variables;
  for (; T != 0; T = Terms[T].Rest)
    Variables.push_back(Terms[T].Last);
  return Variables;
}

Term Polynomials::product(Term A, Term B) {
  if (A == 0 || B == 0 || A == B)
    return std::max(A, B);
  if (Terms[A].Last < Terms[B].Last)
    std::swap(A, B);
  const Term Last = Terms[A].Last;
  const Term Rest =
      product(Terms[A].Rest, Terms[B].Last == Last ? Terms[B].Rest : B);
  if (Rest == 0)
    return Last;
  const auto [Known, IsNew] = Products.try_emplace({Last, Rest}, Terms.size());
  if (IsNew) {
    Steps += 100; // It takes memory for good.
    Terms.push_back(
        {Last, Rest, 0, 0, uint8_t(Terms[Last].Kinds | Terms[Rest].Kinds)});
  }
  return Known->second;
}

Poly Polynomials::multiply(const Poly &A, const Poly &B) {
  Steps += 20 * A.size() * B.size();
  if (isSpent())
    return {};
  SmallVector<Term, 32> All;
  for (const Term X : A)
    for (const Term Y : B)
      All.push_back(product(X, Y));
  sort(All);
  Poly Result;
  for (const Term T : All) {
    if (!Result.empty() && Result.back() == T)
      Result.pop_back();
    else
      Result.push_back(T);
  }
  return Result;
}

bool Polynomials::isCurved(const Poly &P) const {
  return any_of(P, [&](Term T) { return hasMask(T) && !isVariable(T); });
}

std::vector<SmallVector<Poly *, 4>>
Polynomials::components(ArrayRef<Poly *> Rows) {
  ++Passes;
  IntEqClasses Linked(Rows.size());
  for (const auto &[Row, P] : enumerate(Rows)) {
    Steps += 5 * P->size();
    for (Term T : *P)
      for (; T != 0; T = Terms[T].Rest) {
        const Term Factor = Terms[T].Last;
        if (!hasMask(Factor))
          continue;
        if (std::exchange(Terms[Factor].Pass, Passes) == Passes)
          Linked.join(Row, Terms[Factor].Row);
        else
          Terms[Factor].Row = Row;
      }
  }
  Linked.compress();
  std::vector<SmallVector<Poly *, 4>> Groups(Linked.getNumClasses());
  for (const auto &[Row, P] : enumerate(Rows))
    Groups[Linked[Row]].push_back(P);
  return Groups;
}

} // namespace maskpass::verify
