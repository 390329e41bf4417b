//===- Word.cpp - What flattening knows of a word -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Word.h"

using namespace maskpass;
using namespace maskpass::probing;

static Word moved(Word Address, uint32_t By) {
  Address.Bits += By;
  return Address;
}

/// A and B lie in one object, so their distance is that of their offsets.
static Word compareAddresses(Op Code, Word A, Word B) {
  auto IsNear = [](Word W) {
    return std::abs(int64_t(int32_t(W.Bits))) < 1 << 28;
  };
  if (Code == Op::Sub || Code == Op::Eq || Code == Op::Ne ||
      (Code == Op::Xor && A == B))
    return Word::known(evaluate(Code, A.Bits, B.Bits));
  if (Code == Op::ULt && IsNear(A) && IsNear(B))
    return Word::known(evaluate(Op::SLt, A.Bits, B.Bits));
  return {};
}

/// Not all operands are known.
static Word evaluatePartly(Op Code, Word A, Word B) {
  if (A.What == B.What && A.Object == B.Object &&
      (A.What == Word::Address || A.What == Word::UpperAddress))
    return compareAddresses(Code, A, B);
  if (Code == Op::Sub && A.What == Word::Address && B.What == Word::Known)
    return moved(A, -B.Bits);
  if (Code == Op::Add && A.What == Word::Known)
    std::swap(A, B);
  if (Code == Op::Add && A.What == Word::Address && B.What == Word::Known)
    return moved(A, B.Bits);
  if ((Code == Op::And || Code == Op::Mul) && (A.is(0) || B.is(0)))
    return Word::known(0);
  return {};
}

Word probing::evaluatePublic(Op Code, Word A, Word B, Word C) {
  switch (Code) {
  case Op::Select:
    if (A.What == Word::Known)
      return A.Bits ? B : C;
    return B == C ? B : Word();
  case Op::LowWord:
    return A.What == Word::Address ? A : Word();
  case Op::HighWord:
    return A.What == Word::Address ? Word{Word::UpperAddress, 0, A.Object}
                                   : Word();
  case Op::JoinAddress:
    return A.What == Word::Address && B == Word{Word::UpperAddress, 0, A.Object}
               ? A
               : Word();
  case Op::Not:
  case Op::ByteSwap:
    B = Word::known(0);
    break;
  default:
    break;
  }
  if (!isWordOperation(Code))
    return {};
  if (A.What == Word::Known && B.What == Word::Known)
    return Word::known(evaluate(Code, A.Bits, B.Bits));
  return evaluatePartly(Code, A, B);
}
