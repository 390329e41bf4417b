//===- MaskSpace.cpp - The masks of words, as sums of uniform bits --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "MaskSpace.h"

using namespace llvm;

namespace maskpass {

static BitVector variable(unsigned Index) {
  BitVector Row(Index + 1);
  Row.set(Index);
  return Row;
}

const MaskSpace::Mask &MaskSpace::maskOf(ValueId V) const {
  static const Mask None(32);
  const auto Found = Masks.find(V);
  return Found == Masks.end() ? None : Found->second;
}

void MaskSpace::defineFresh(ValueId V) {
  Mask &Bits = Masks[V] = {};
  while (Bits.size() < 32)
    Bits.push_back(variable(Variables++));
}

void MaskSpace::defineSum(ValueId V, ValueId A, ValueId B) {
  Mask Sum = maskOf(A);
  for (auto [Bit, Other] : zip_equal(Sum, maskOf(B)))
    Bit ^= Other;
  Masks[V] = std::move(Sum);
}

void MaskSpace::defineMove(ValueId V, ValueId A, const BitMove &From) {
  Mask Moved(32);
  for (auto [Bit, Source] : zip_equal(Moved, From))
    if (Source >= 0)
      Bit = maskOf(A)[Source];
  Masks[V] = std::move(Moved);
}

bool MaskSpace::defineLinear(const Function &F, ValueId V,
                             ArrayRef<ValueId> Operands) {
  const Inst &I = F[V];
  std::optional<uint32_t> Amount;
  if (I.Code == Op::And || isShiftOrRotation(I.Code))
    Amount = F.constant(I.Args[F[I.Args[0]].isSecret()]);
  if (I.Code == Op::Xor && Operands.size() == 2)
    defineSum(V, Operands[0], Operands[1]);
  else if (isOneOf<Op::Xor, Op::Not, Op::Recycle>(I.Code))
    Masks[V] = Mask(maskOf(Operands[0]));
  else if (Amount || I.Code == Op::ByteSwap)
    defineMove(V, Operands[0], moveOf(I.Code, Amount.value_or(0)));
  else
    return false;
  return true;
}

void MaskSpace::rebase(ArrayRef<ValueId> Known, ArrayRef<ValueId> Kept) {
  // A row is over the old variables, and its tag is the same over the new.
  gf2::Echelon<BitVector, gf2::Pivot::Highest, BitVector> Rows;
  Variables = 0;
  auto Express = [&](BitVector Old, bool IsKnown) {
    BitVector New;
    if (Rows.reduceLead(Old, New) < 0)
      return New;
    BitVector Own = IsKnown ? BitVector() : variable(Variables++);
    Rows.append(std::move(Old), New ^= Own);
    return Own;
  };
  for (ValueId V : Known)
    for (const BitVector &Bit : maskOf(V))
      Express(Bit, true);
  DenseMap<ValueId, Mask> Rebased;
  for (ValueId V : Kept)
    if (auto [Entry, IsNew] = Rebased.try_emplace(V); IsNew)
      for (const BitVector &Bit : maskOf(V))
        Entry->second.push_back(Express(Bit, false));
  Masks = std::move(Rebased);
}

unsigned MaskSpace::Span::add(ValueId V) {
  const unsigned Before = Rows.rank();
  for (const BitVector &Bit : Space.maskOf(V))
    Rows.insert(Bit);
  return Rows.rank() - Before;
}

} // namespace maskpass
