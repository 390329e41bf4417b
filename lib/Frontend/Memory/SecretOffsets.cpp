//===- SecretOffsets.cpp - Arithmetic on addresses with secret indices ----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "SecretOffsets.h"

#include <numeric>

using namespace llvm;

namespace maskpass {

SmallVector<Pointer::Term> withOneUnbounded(Builder &B,
                                            ArrayRef<Pointer::Term> Terms) {
  SmallVector<Pointer::Term> Result;
  uint32_t Scale = 0;
  for (const Pointer::Term &T : Terms)
    if (T.Count)
      Result.push_back(T);
    else
      Scale = std::gcd(Scale, T.Scale);
  if (!Scale)
    return Result;
  ValueId Sum = B.constant(0);
  for (const Pointer::Term &T : Terms)
    if (!T.Count)
      Sum = B.add(Sum, B.withConstant(Op::Mul, T.Index, T.Scale / Scale));
  Result.push_back({Sum, Scale, 0});
  return Result;
}

ValueId distanceOf(Builder &B, const Pointer &P, ValueId From) {
  ValueId Distance = B.make(Op::Sub, {P.Offset, From});
  for (const Pointer::Term &T : P.Indices)
    Distance = B.add(Distance, B.withConstant(Op::Mul, T.Index, T.Scale));
  return Distance;
}

static Word chooseWord(const Workbench &On, ValueId Test, Word IfOne,
                       Word IfZero) {
  Builder &B = On.B;
  PointerTable &Pointers = On.Pointers;
  Pointer X = Pointers[IfOne.Ptr], Y = Pointers[IfZero.Ptr];
  if (!IfOne.Ptr || !IfZero.Ptr || !B.isSecret(Test) || X.Base != Y.Base ||
      Pointers.areSame(IfOne, IfZero))
    return Pointers.choose(Test, IfOne, IfZero);
  // This start spares a secret index an addition.
  const ValueId Start = !X.Indices.empty()   ? X.Offset
                        : !Y.Indices.empty() ? Y.Offset
                                             : B.constant(X.Within.Sure.Begin);
  const ValueId Distance = B.make(
      Op::Select, {Test, distanceOf(B, X, Start), distanceOf(B, Y, Start)});
  X.Indices.clear();
  Y.Indices.clear();
  Pointer P = Pointers.either(X, Y);
  P.Offset = Start;
  P.Indices = {{B.asSecret(Distance), 1, 0}};
  return Pointers.part(std::move(P), IfOne.High);
}

Datum chooseWithin(const Workbench &On, ValueId Test, const Datum &IfOne,
                   const Datum &IfZero) {
  Datum Chosen;
  for (auto [X, Y] : zip_equal(IfOne, IfZero))
    Chosen.push_back(chooseWord(On, Test, X, Y));
  return Chosen;
}

} // namespace maskpass
