//===- OneTimePad.cpp - A mask that takes up the products it hides --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "OneTimePad.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace maskpass::verify::ranks {

OneTimePad::OneTimePad(Sum &Zero, Sum &One, int Rotation)
    : Zero(Zero), One(One), Rotation(Rotation) {
  for (unsigned Index = 0; Index < 32; ++Index) {
    if (!Rows.insert(One.Linear[Index].Masks, 1u << Index))
      continue;
    Uniform |= 1u << Index;
    const unsigned Column = Rows.rows().back().Column;
    Pivots.resize(std::max(Pivots.size(), Column + 1));
    Pivots.set(Column);
  }
}

bool OneTimePad::isIn(const Word &W) const {
  return W.masked() != 0 && any_of(seq(32u), [&](unsigned Index) {
           return W[Index].Masks.anyCommon(Pivots);
         });
}

bool OneTimePad::isInAFactor(const Sum &S) const {
  return any_of(S.Products, [&](const std::array<Word, 2> &Product) {
    return isIn(Product[0]) || isIn(Product[1]);
  });
}

bool OneTimePad::isIn(const Sum &S) const {
  return isIn(S.Linear) || isInAFactor(S);
}

bool OneTimePad::fits() const {
  return Zero.Blurred == Blur::None && One.Blurred == Blur::None &&
         One.Linear.masked() == Uniform && (One.curved() & ~Uniform) == 0 &&
         !isInAFactor(Zero) && !isInAFactor(One);
}

std::optional<BitMove> OneTimePad::moveInto(const Word &W) const {
  BitMove::Part Part = {0, 0};
  for (unsigned Index = 0; Index < 32; ++Index) {
    BitVector Masks = W[Index].Masks;
    uint32_t From = 0;
    Rows.reduce(Masks, From);
    if (From == 0)
      continue;
    const uint8_t By = (countr_zero(From) - Index) % 32;
    if (!has_single_bit(From) || (Part.second != 0 && By != Part.first))
      return std::nullopt;
    Part = {By, Part.second | 1u << Index};
  }
  return BitMove{{Part}};
}

std::optional<Sum> OneTimePad::substitute(const Sum &S,
                                          const Sum &Change) const {
  std::optional<BitMove> Move = moveInto(S.Linear);
  if (!Move)
    return std::nullopt;
  Sum Result = S;
  Result.add(Change.moved(*Move));
  for (auto [Plain, Padded] : S.Products) {
    if (isIn(Plain))
      std::swap(Plain, Padded);
    Move = moveInto(Padded);
    if (!Move || isIn(Plain))
      return std::nullopt;
    const Sum Added = Change.moved(*Move);
    Result.addProduct(Plain, Added.Linear);
    for (const auto &[A, B] : Added.Products) {
      if (!Plain.differsByAConstant(A) && !Plain.differsByAConstant(B))
        return std::nullopt;
      Result.addProduct(A, B);
    }
  }
  return Result;
}

bool OneTimePad::use(ArrayRef<Sum *> Others, Variables &New) {
  assert(fits());
  // By index, each share's old form and then its new one, in line with share 1.
  std::array<Sum, 2> Changes = {Zero.rotated(-Rotation), One};
  Sum Secret = One;
  Secret.add(Changes[0]);
  Secret.simplify(New);
  if (!Secret.isPlain())
    return false;

  Bits Masks;
  for (auto [Index, Each] : enumerate(Masks)) {
    Each = One.Linear[Index];
    if ((Uniform >> Index & 1) != 0)
      Each.Short = Each.Short.onlyMasks();
  }
  One = Sum::of(Word(std::move(Masks), One.Linear.constant()));
  Changes[1].add(One);
  Secret.add(One);
  Changes[0].add(Secret);
  Zero = Secret.rotated(Rotation);

  // Both changes are right. That of a word's own share cancels more products.
  for (Sum *Other : Others) {
    std::optional<Sum> Best;
    for (const Sum &Change : Changes)
      if (std::optional<Sum> Tried = substitute(*Other, Change);
          Tried && (!Best || Tried->Products.size() < Best->Products.size() ||
                    (Tried->shares() & OfShare0) == 0))
        Best = std::move(Tried);
    *Other = Best.value_or(Sum::blurred(Blur::Anything));
    Other->simplify(New);
  }
  return true;
}

} // namespace maskpass::verify::ranks
