//===- LinearForm.cpp - A word as an XOR of masked rotations --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file With rotl(x, n) & mask as the one kind of term, equal terms merge:
///
///   (x << 8) ^ (x >> 24) ^ y    -->    (rotl(x, 8) & ~0) ^ (rotl(y, 0) & ~0)

#include "LinearForm.h"

#include "Bits.h"
#include "Circulant.h"
#include "CostModel.h"

using namespace llvm;

namespace maskpass {

static bool precedes(const LinearForm::Term &L, const LinearForm::Term &R) {
  return std::pair(L.Source, L.Left) < std::pair(R.Source, R.Left);
}

static void mergeNeighbours(SmallVectorImpl<LinearForm::Term> &Terms) {
  for (size_t I = 1; I < Terms.size(); ++I)
    if (!precedes(Terms[I - 1], Terms[I]))
      Terms[I].Mask ^= std::exchange(Terms[I - 1].Mask, 0);
  erase_if(Terms, [](const LinearForm::Term &T) { return !T.Mask; });
}

void LinearForm::normalise() {
  sort(Terms, precedes);
  mergeNeighbours(Terms);
}

LinearForm &LinearForm::operator^=(const LinearForm &Other) {
  SmallVector<Term, 2> Both;
  std::merge(Terms.begin(), Terms.end(), Other.Terms.begin(), Other.Terms.end(),
             std::back_inserter(Both), precedes);
  mergeNeighbours(Both);
  Terms = std::move(Both);
  Constant ^= Other.Constant;
  return *this;
}

void LinearForm::mask(uint32_t Kept) {
  for (Term &T : Terms)
    T.Mask &= Kept;
  Constant &= Kept;
  mergeNeighbours(Terms);
}

void LinearForm::rotateLeft(unsigned By) {
  for (Term &T : Terms) {
    T.Left = (T.Left + By) & 31;
    T.Mask = rotl(T.Mask, By);
  }
  Constant = rotl(Constant, By);
  normalise();
}

/// Starts from a word that is not shifted, so that every shift is folded.
static ValueId chain(Builder &B, MutableArrayRef<ValueId> Words) {
  auto *Plain =
      find_if(Words, [&](ValueId V) { return !isShift(B.function()[V].Code); });
  if (Plain != Words.end())
    std::rotate(Words.begin(), Plain, Plain + 1);
  ValueId Sum = B.constant(0);
  for (ValueId Word : Words)
    Sum = B.bitXor(Sum, Word);
  return Sum;
}

namespace {

/// Terms that can share one mask: it keeps Wanted and clears Unwanted.
struct MaskGroup {
  uint32_t Wanted = 0, Unwanted = 0;
  /// Each value with its set of rotations.
  SmallVector<std::pair<ValueId, uint32_t>, 4> Rotations;

  void add(ValueId Value, unsigned Left) {
    if (Rotations.empty() || Rotations.back().first != Value)
      Rotations.emplace_back(Value, 0);
    Rotations.back().second ^= 1u << Left;
  }
  void build(Builder &B, SmallVectorImpl<ValueId> &Into) const {
    SmallVector<ValueId> Words;
    for (auto [Value, Set] : Rotations)
      Words.push_back(timesCirculant(B, Value, Set));
    if (Unwanted)
      Into.push_back(B.mask(chain(B, Words), Wanted));
    else
      Into.append(Words);
  }
};

} // namespace

ValueId LinearForm::build(Builder &B, function_ref<ValueId(ValueId)> ValueOf,
                          uint32_t Demanded) const {
  SmallVector<MaskGroup, 4> Groups(1); // The first needs no mask.
  ValueId Public = B.constant(0);
  for (Term T : Terms) {
    uint32_t Wanted = T.Mask & Demanded, Wrapped = lowBits(T.Left);
    if (!Wanted)
      continue;
    ValueId Value = ValueOf(T.Source);
    uint32_t Unwanted =
        rotl(possibleBits(B, Value), T.Left) & Demanded & ~Wanted;
    if (!B.isSecret(Value)) {
      Public = B.bitXor(Public, B.mask(B.rotr(Value, -T.Left), Wanted));
    } else if (!Unwanted) {
      Groups[0].add(Value, T.Left);
    } else if (!(Wanted & Wrapped) && !(Unwanted & ~Wrapped)) {
      Groups[0].add(B.shl(Value, T.Left), 0);
    } else if (!(Wanted & ~Wrapped) && !(Unwanted & Wrapped)) {
      Groups[0].add(B.lshr(Value, 32 - T.Left), 0);
    } else {
      auto *Into = find_if(drop_begin(Groups), [&](const MaskGroup &G) {
        return !(G.Wanted & Unwanted) && !(G.Unwanted & Wanted);
      });
      if (Into == Groups.end())
        Into = &Groups.emplace_back();
      Into->Wanted |= Wanted;
      Into->Unwanted |= Unwanted;
      Into->add(Value, T.Left);
    }
  }
  SmallVector<ValueId> Words;
  for (const MaskGroup &G : Groups)
    G.build(B, Words);
  ValueId Sum = chain(B, Words);
  return B.bitXor(Sum, B.withConstant(Op::Xor, Public, Constant));
}

} // namespace maskpass
