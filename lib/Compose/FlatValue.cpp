//===- FlatValue.cpp - What flattening knows of a word --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "FlatValue.h"

using namespace maskpass;
using namespace maskpass::composition;

static FlatValue moved(FlatValue Address, uint32_t By) {
  Address.Bits += By;
  return Address;
}

/// A and B lie in one object, so their distance is that of their offsets.
static FlatValue compareAddresses(Op Code, FlatValue A, FlatValue B) {
  auto IsNear = [](FlatValue W) {
    return std::abs(int64_t(int32_t(W.Bits))) < 1 << 28;
  };
  if (Code == Op::Sub || Code == Op::Eq || Code == Op::Ne ||
      (Code == Op::Xor && A == B))
    return FlatValue::known(evaluate(Code, A.Bits, B.Bits));
  if (Code == Op::ULt && IsNear(A) && IsNear(B))
    return FlatValue::known(evaluate(Op::SLt, A.Bits, B.Bits));
  return {};
}

/// Not all operands are known.
static FlatValue evaluatePartly(Op Code, FlatValue A, FlatValue B) {
  if (A.What == B.What && A.Object == B.Object &&
      (A.What == FlatValue::Address || A.What == FlatValue::UpperAddress))
    return compareAddresses(Code, A, B);
  if (Code == Op::Sub && A.What == FlatValue::Address &&
      B.What == FlatValue::Known)
    return moved(A, -B.Bits);
  if (Code == Op::Add && A.What == FlatValue::Known)
    std::swap(A, B);
  if (Code == Op::Add && A.What == FlatValue::Address &&
      B.What == FlatValue::Known)
    return moved(A, B.Bits);
  if ((Code == Op::And || Code == Op::Mul) && (A.is(0) || B.is(0)))
    return FlatValue::known(0);
  return {};
}

FlatValue composition::evaluatePublic(Op Code, FlatValue A, FlatValue B,
                                      FlatValue C) {
  switch (Code) {
  case Op::Select:
    if (A.What == FlatValue::Known)
      return A.Bits ? B : C;
    return B == C ? B : FlatValue();
  case Op::LowWord:
    return A.What == FlatValue::Address ? A : FlatValue();
  case Op::HighWord:
    return A.What == FlatValue::Address
               ? FlatValue{FlatValue::UpperAddress, 0, A.Object}
               : FlatValue();
  case Op::JoinAddress:
    return A.What == FlatValue::Address &&
                   B == FlatValue{FlatValue::UpperAddress, 0, A.Object}
               ? A
               : FlatValue();
  case Op::Not:
  case Op::ByteSwap:
    B = FlatValue::known(0);
    break;
  default:
    break;
  }
  if (!isWordOperation(Code))
    return {};
  if (A.What == FlatValue::Known && B.What == FlatValue::Known)
    return FlatValue::known(evaluate(Code, A.Bits, B.Bits));
  return evaluatePartly(Code, A, B);
}
