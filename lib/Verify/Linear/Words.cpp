//===- Words.cpp - Words as linear functions of masks and shares ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Words.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace maskpass::verify::ranks {

Bit Variables::mask(unsigned Column) {
  Bit New = {BitVector(Column + 1), {{draw(), draw(), draw()}, {}, 0}};
  New.Masks.set(Column);
  return New;
}

Digest Variables::other(unsigned Shares) {
  return {{},
          {(Shares & OfShare0) != 0 ? draw() : 0,
           (Shares & OfShare1) != 0 ? draw() : 0},
          draw()};
}

Word::Word(Bits Own, uint32_t Constant) : Constant(Constant) {
  auto New = std::make_shared<Shared>();
  New->All = std::move(Own);
  for (auto [Index, Each] : enumerate(New->All)) {
    const bool HasMask = Each.Masks.any();
    if (!HasMask)
      Each.Masks.clear();
    New->Masked |= uint32_t(HasMask) << Index;
    New->Varying |= uint32_t(HasMask || !(Each.Short == Digest())) << Index;
    New->Shares |= Each.Short.shares();
  }
  if (New->Varying != 0)
    Rows = std::move(New);
}

const Bit &Word::operator[](unsigned Index) const {
  static const Bit Zero;
  return Rows ? Rows->All[(Index + Rotation) % 32] : Zero;
}

size_t Word::ownBytes() const {
  size_t Bytes = sizeof(Word);
  if (Rows.use_count() == 1)
    for (const Bit &Each : Rows->All)
      Bytes += sizeof Each + Each.Masks.getMemorySize();
  return Bytes;
}

Word Word::rotated(int By) const {
  Word Result = *this;
  Result.Rotation = (Rotation + By) & 31;
  Result.Constant = rotr(Constant, By & 31);
  return Result;
}

Word Word::flipped(uint32_t Which) const {
  Word Result = *this;
  Result.Constant ^= Which;
  return Result;
}

Word Word::only(uint32_t Keep) const {
  if ((varying() & ~Keep) == 0)
    return flipped(Constant & ~Keep);
  if ((varying() & Keep) == 0)
    return Word().flipped(Constant & Keep);
  Bits Kept;
  for (uint32_t Left = Keep; Left != 0; Left &= Left - 1)
    Kept[countr_zero(Left)] = (*this)[countr_zero(Left)];
  return Word(std::move(Kept), Constant & Keep);
}

Word Word::moved(const BitMove &Move) const {
  Bits Result;
  for (auto [Index, Each] : enumerate(Result))
    if (const int From = Move.sourceOf(Index); From >= 0)
      Each = (*this)[From];
  return Word(std::move(Result), Move.apply(Constant));
}

Word Word::operator^(const Word &Other) const {
  if (!Rows)
    return Other.flipped(Constant);
  if (!Other.Rows)
    return flipped(Other.Constant);
  Bits Sum;
  for (auto [Index, Each] : enumerate(Sum)) {
    const Bit *Long = &(*this)[Index], *Short = &Other[Index];
    if (Long->Masks.size() < Short->Masks.size())
      std::swap(Long, Short);
    Each = *Long;
    Each ^= *Short;
  }
  return Word(std::move(Sum), Constant ^ Other.Constant);
}

bool Word::differsByAConstant(const Word &Other) const {
  return (Rows == Other.Rows && Rotation == Other.Rotation) ||
         all_of(seq(32u), [&](unsigned Index) {
           return (*this)[Index].Short == Other[Index].Short;
         });
}

std::optional<int> Word::rotationFrom(const Word &Other) const {
  const int By = (Rotation - Other.Rotation) & 31;
  if (Rows != Other.Rows || Constant != rotr(Other.Constant, By))
    return std::nullopt;
  return By;
}

void Word::rewrite(ArrayRef<Word *> All, function_ref<bool(const Bit &)> Wanted,
                   function_ref<void(Bit &, unsigned)> Change) {
  // The old rows are kept, so that no new ones get their address.
  using Pointer = std::shared_ptr<const Shared>;
  DenseMap<const Shared *, std::pair<Pointer, Pointer>> Done;
  for (Word *W : All) {
    if (W->masked() == 0)
      continue;
    if (const auto Known = Done.find(W->Rows.get()); Known != Done.end()) {
      W->Rows = Known->second.second;
      continue;
    }
    const Pointer Old = W->Rows;
    if (any_of(Old->All, Wanted)) {
      Bits New = Old->All;
      for (Bit &Each : New)
        Change(Each, Old->Shares);
      W->Rows = Word(std::move(New)).Rows;
      Done[W->Rows.get()] = {W->Rows, W->Rows};
    }
    Done[Old.get()] = {Old, W->Rows};
  }
}

} // namespace maskpass::verify::ranks
