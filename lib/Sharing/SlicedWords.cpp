//===- SlicedWords.cpp - Words that hold every share of their bits --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "SlicedWords.h"

namespace maskpass {

ValueId SlicedWords::bitXor(ValueId A, ValueId B) {
  if (W.function().constant(A) == 0u)
    return B;
  if (W.function().constant(B) == 0u)
    return A;
  return W.word(Op::Xor, {A, B}, Exposure::opaque());
}

ValueId SlicedWords::bitAnd(ValueId A, ValueId B) {
  const Function &F = W.function();
  if (F.constant(A) == 0u || F.constant(B) == ~0u)
    return A;
  return F.constant(B) == 0u ? B : W.word(Op::And, {A, B}, Exposure::opaque());
}

ValueId SlicedWords::rotateRight(ValueId A, unsigned Bits) {
  if (Bits % 32 == 0 || W.function().constant(A) == 0u)
    return A;
  return W.word(Op::RotR, {A, W.constant(Bits % 32)}, Exposure::opaque());
}

/// Each part is masked before it meets another, so no bit sees two shares.
Words SlicedWords::move(const Words &Secret, const BitMove &From) {
  Words Moved;
  for (unsigned Word = 0; Word < Shares; ++Word) {
    std::map<std::pair<unsigned, unsigned>, uint32_t> Parts;
    for (unsigned Lane = 0; Lane < Lanes; ++Lane)
      if (const int Bit = From[Word * Lanes + Lane]; Bit >= 0)
        Parts[{Bit / Lanes, Bit % Lanes - Lane}] |= firstLanes() << Lane;
    ValueId Sum = W.constant(0);
    for (const auto &[Source, Mask] : Parts) {
      const ValueId Aligned = rotateRight(Secret[Source.first], Source.second);
      Sum = bitXor(Sum, bitAnd(Aligned, W.constant(Mask)));
    }
    Moved.push_back(Sum);
  }
  return Moved;
}

/// By masks alone: the usual swap by XOR would add bits of different shares.
Words SlicedWords::transpose(Words All) {
  for (unsigned Step = Shares / 2; Step; Step /= 2) {
    const unsigned By = Step * Lanes;
    const uint32_t Low = ~0u / ((1u << By) + 1);
    auto Merge = [&](ValueId ForLow, ValueId ForHigh) {
      const ValueId Kept = bitAnd(ForLow, W.constant(Low));
      return bitXor(Kept, bitAnd(ForHigh, W.constant(~Low)));
    };
    for (unsigned I = 0; I < Shares; ++I) {
      if (I & Step)
        continue;
      const ValueId A = All[I], B = All[I + Step];
      All[I] = Merge(A, rotateRight(B, -By));
      All[I + Step] = Merge(rotateRight(A, By), B);
    }
  }
  return All;
}

ValueId SlicedWords::inShareZero(ValueId Public, unsigned Word) {
  const uint32_t Mask = ~0u >> (32 - Lanes);
  if (const std::optional<uint32_t> Known = W.function().constant(Public))
    return W.constant(*Known >> Word * Lanes & Mask);
  if (Word)
    Public = W.word(Op::LShr, {Public, W.constant(Word * Lanes)});
  return W.word(Op::And, {Public, W.constant(Mask)});
}

ValueId SlicedWords::inEveryShare(ValueId Public, unsigned Word) {
  const ValueId First = inShareZero(Public, Word);
  if (const std::optional<uint32_t> Known = W.function().constant(First))
    return W.constant(*Known * firstLanes());
  return W.word(Op::Mul, {First, W.constant(firstLanes())});
}

} // namespace maskpass
