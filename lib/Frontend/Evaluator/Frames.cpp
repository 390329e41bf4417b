//===- Frames.cpp - The values of the functions that are running ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Frames.h"

using namespace llvm;

namespace maskpass {

Datum Frames::valueOf(const Value *V) {
  if (const auto *C = dyn_cast<Constant>(V))
    return Mem.Constants.valueOf(*C);
  return Top->Values.lookup(V);
}

Limbs Frames::limbsOf(const Value *V) {
  Limbs Number;
  for (Word Part : valueOf(V))
    Number.push_back(Pointers.numberIn(Part));
  return Number;
}

void Frames::bindPhis(const BasicBlock &Block, ArrayRef<Word> Words) {
  for (const PHINode &Phi : Block.phis()) {
    const size_t Count = divideCeil(DL.getTypeStoreSize(Phi.getType()), 4);
    Top->Values[&Phi] = Datum(Words.take_front(Count));
    Words = Words.drop_front(Count);
  }
}

void Frames::locate(const Instruction &I) {
  B.Loc = Try.Facts.isOurs(Top->Source)
              ? Top->CalledFrom
              : Try.locate(Top->Source, I.getDebugLoc().get(), Top->CalledFrom);
}

Integers EvaluatorPart::integersOf(Type *T) {
  return {B, unsigned(DL.getTypeSizeInBits(T))};
}

std::vector<uint32_t> EvaluatorPart::widthsOf(Type *T) const {
  if (T->isVoidTy())
    return {};
  std::vector<uint32_t> Widths(divideCeil(bytesOf(T), 4), ~0u);
  if (T->isIntegerTy() && T->getIntegerBitWidth() % 32)
    Widths.back() = maskTrailingOnes<uint32_t>(T->getIntegerBitWidth() % 32);
  return Widths;
}

std::vector<uint32_t> EvaluatorPart::widthsOf(const BasicBlock &Block) const {
  std::vector<uint32_t> Widths;
  for (const PHINode &Phi : Block.phis())
    append_range(Widths, widthsOf(Phi.getType()));
  return Widths;
}

Datum datumOf(const Limbs &Number) {
  Datum D;
  for (ValueId Limb : Number)
    D.push_back({Limb});
  return D;
}

} // namespace maskpass
