//===- Sums.cpp - Words with products that are not finished ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Sums.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace maskpass::verify::ranks {
namespace {

uint32_t supportOf(const std::array<Word, 2> &Product) {
  return Product[0].varying() & Product[1].varying();
}

/// Eliminates the masks from some bits. Nearly all the time goes here, and a
/// table by column is three times as quick as a gf2::Echelon.
class Span {
public:
  /// Whether Next is uniform given the bits so far.
  bool add(Digest Next) {
    for (unsigned Part = 0; Part < Parts; ++Part)
      while (Next.Masks[Part] != 0) {
        const unsigned Column = countr_zero(Next.Masks[Part]);
        uint64_t *Row = Rows[Part][Column];
        if ((Taken[Part] >> Column & 1) == 0) {
          Taken[Part] |= uint64_t(1) << Column;
          copy(Next.Shares, copy(Next.Masks, Row));
          return true;
        }
        for (unsigned I = 0; I < Parts; ++I)
          Next.Masks[I] ^= Row[I];
        Next.Shares[0] ^= Row[Parts];
        Next.Shares[1] ^= Row[Parts + 1];
      }
    Unmasked |= Next.shares();
    return false;
  }

  /// Adds the bits Which of A ^ B. Returns whether each was uniform.
  bool add(uint32_t Which, const Word &A, const Word &B = {}) {
    bool Uniform = true;
    for (; Which != 0; Which &= Which - 1) {
      Digest Next = A[countr_zero(Which)].Short;
      Uniform &= add(Next ^= B[countr_zero(Which)].Short);
    }
    return Uniform;
  }

  void addFactors(const Sum &S) {
    for (const std::array<Word, 2> &Product : S.Products)
      for (const Word &Factor : Product)
        add(supportOf(Product), Factor);
  }

  bool isHarmless() const { return Unmasked != OfBothShares; }

private:
  static constexpr unsigned Parts = std::tuple_size_v<decltype(Digest::Masks)>;

  /// Only those that are Taken are set.
  uint64_t Rows[Parts][64][Parts + 2];
  uint64_t Taken[Parts] = {};
  unsigned Unmasked = 0;
};

void mergeProduct(Sum &To, std::array<Word, 2> Product) {
  if (supportOf(Product) == 0)
    return;
  for (auto *Known = To.Products.begin(); Known != To.Products.end(); ++Known)
    for (unsigned Pair = 0; Pair < 4; ++Pair) {
      const unsigned Own = Pair % 2, Other = Pair / 2;
      if (!Product[Own].differsByAConstant((*Known)[Other]))
        continue;
      Product[1 - Own] = Product[1 - Own] ^ (*Known)[1 - Other];
      To.Products.erase(Known);
      return mergeProduct(To, std::move(Product));
    }
  To.Products.push_back(std::move(Product));
}

} // namespace

unsigned Sum::shares() const {
  if (Blurred != Blur::None)
    return Blurred == Blur::OfMasks ? OfShare1 : OfBothShares;
  unsigned All = Linear.shares();
  for (const auto &[A, B] : Products)
    All |= A.shares() | B.shares();
  return All;
}

uint32_t Sum::curved() const {
  uint32_t All = 0;
  for (const std::array<Word, 2> &Product : Products)
    All |= supportOf(Product);
  return All;
}

Sum Sum::rotated(int By) const {
  Sum Result = {Linear.rotated(By), {}, Blurred};
  for (const auto &[A, B] : Products)
    Result.Products.push_back({A.rotated(By), B.rotated(By)});
  return Result;
}

Sum Sum::moved(const BitMove &Move) const {
  Sum Result = {Linear.moved(Move), {}, Blurred};
  for (const auto &[A, B] : Products)
    mergeProduct(Result, {A.moved(Move), B.moved(Move)});
  return Result;
}

void Sum::add(const Sum &Other) {
  Linear = Linear ^ Other.Linear;
  for (const std::array<Word, 2> &Product : Other.Products)
    mergeProduct(*this, Product);
}

void Sum::addProduct(const Word &A, const Word &B) {
  const Word Bare = A.flipped(A.constant());
  Linear = Linear ^ Bare.only(B.constant()) ^ B.only(A.constant());
  mergeProduct(*this, {Bare, B.flipped(B.constant())});
}

void Sum::simplify(Variables &New) {
  erase_if(Products, [&](const std::array<Word, 2> &Product) {
    const uint32_t Support = supportOf(Product);
    if (((Product[0].masked() | Product[1].masked()) & Support) != 0)
      return false;
    Bits Result;
    for (auto [Index, Each] : enumerate(Result))
      if ((Support >> Index & 1) != 0)
        Each.Short = New.other(Product[0][Index].Short.shares() |
                               Product[1][Index].Short.shares());
    Linear = Linear ^ Word(std::move(Result));
    return true;
  });
}

void Sum::appendWords(SmallVectorImpl<Word *> &All) {
  All.push_back(&Linear);
  for (auto &[A, B] : Products)
    All.append({&A, &B});
}

Word newWord(uint32_t Which, unsigned Shares, Variables &New) {
  Bits Result;
  for (; Which != 0; Which &= Which - 1)
    Result[countr_zero(Which)].Short = New.other(Shares);
  return Word(std::move(Result));
}

bool isHarmless(const Sum &A, const Sum &B) {
  const unsigned Shares = A.shares() | B.shares();
  if (A.Blurred != Blur::None || B.Blurred != Blur::None)
    return (Shares & OfShare0) == 0;
  if (Shares != OfBothShares)
    return true;

  Span Together;
  Together.addFactors(A);
  Together.addFactors(B);
  const uint32_t Curved = A.curved() | B.curved();
  Together.add(~Curved, A.Linear, B.Linear);
  const bool Hidden = Together.add(Curved, A.Linear, B.Linear);
  if (Together.isHarmless())
    return true;
  if (!Hidden || Curved == 0)
    return false;
  // The bits with products are uniform, whatever the factors are.
  Span Rest;
  Rest.add(~Curved, A.Linear, B.Linear);
  return Rest.isHarmless();
}

bool isUniformBeside(const Sum &A, const Sum &B) {
  if (A.Blurred != Blur::None || B.Blurred != Blur::None)
    return false;
  Span Together;
  Together.addFactors(A);
  Together.addFactors(B);
  Together.add(B.Linear.varying(), B.Linear);
  return Together.add(A.curved() | A.Linear.varying(), A.Linear);
}

} // namespace maskpass::verify::ranks
