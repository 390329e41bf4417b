//===- Forms.cpp - Words as linear functions of masks and secrets ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Forms.h"

using namespace llvm;

namespace maskpass::verify {
namespace {

constexpr auto ComesBefore = [](Piece A, Piece B) { return A.Ref < B.Ref; };

Piece rotated(Piece P, int By) {
  return {(P.Ref & ~31u) | ((P.Ref + By) & 31), rotr(P.Keep, By & 31)};
}

/// The rotation that brings all rotations of A to the same form, unless the
/// pieces of its last variable have a symmetry.
int standardRotation(ArrayRef<Piece> A) {
  const ArrayRef<Piece> Last = piecesOf(A, A.back().variable());
  std::pair<uint64_t, int> Best = {UINT64_MAX, 0};
  for (const Piece Candidate : Last) {
    uint64_t Hash = 0;
    for (const Piece Each : Last) {
      const Piece Turned = rotated(Each, -Candidate.rotation());
      Hash ^= scramble(Make_64(Turned.Ref, Turned.Keep));
    }
    Best = std::min(Best, {Hash, -Candidate.rotation()});
  }
  return Best.second;
}

} // namespace

Form operator^(const Form &A, const Form &B) {
  Form Sum(A.size() + B.size());
  std::merge(A.begin(), A.end(), B.begin(), B.end(), Sum.begin(), ComesBefore);
  size_t Size = 0;
  for (const Piece Next : Sum) {
    if (Size == 0 || Sum[Size - 1].Ref != Next.Ref)
      Sum[Size++] = Next;
    else if (Sum[Size - 1].Keep == Next.Keep)
      --Size;
    else
      Sum[Size - 1].Keep ^= Next.Keep;
  }
  Sum.truncate(Size);
  return Sum;
}

Form rotated(ArrayRef<Piece> A, int By) {
  Form Result(A);
  if ((By & 31) == 0)
    return Result;
  for (Piece &Each : Result)
    Each = rotated(Each, By);
  if (!is_sorted(Result, ComesBefore))
    std::sort(Result.begin(), Result.end(), ComesBefore);
  return Result;
}

Form masked(Form A, uint32_t Keep) {
  for (Piece &Each : A)
    Each.Keep &= Keep;
  erase_if(A, [](Piece Each) { return Each.Keep == 0; });
  return A;
}

Form moved(const Form &A, const BitMove &Move) {
  Form Result;
  for (const auto &[By, Keep] : Move.Parts)
    Result = Result ^ masked(rotated(A, By), Keep);
  return Result;
}

uint32_t supportOf(ArrayRef<Piece> A) {
  uint32_t Bits = 0;
  for (const Piece Each : A)
    Bits |= Each.Keep;
  return Bits;
}

ArrayRef<Piece> piecesOf(ArrayRef<Piece> A, VariableId Id) {
  return ArrayRef(lower_bound(A, Piece::of(Id), ComesBefore), A.end())
      .take_while([&](Piece Each) { return Each.variable() == Id; });
}

bool hasWhole(ArrayRef<Piece> A, VariableId Id) {
  const ArrayRef<Piece> Own = piecesOf(A, Id);
  return Own.size() == 1 && Own[0].Keep == ~0u;
}

FormTable::Handle FormTable::add(ArrayRef<Piece> A) {
  if (A.empty())
    return {};
  const auto BytesOf = [](ArrayRef<Piece> Pieces) {
    return StringRef(reinterpret_cast<const char *>(Pieces.data()),
                     Pieces.size() * sizeof(Piece));
  };
  const int By = standardRotation(A);
  const Form Standard = rotated(A, By);
  uint32_t Number = Numbers.lookup(BytesOf(Standard));
  if (Number == 0) {
    Number = Entries.size();
    Entries.push_back(ArrayRef(Standard).copy(Storage));
    Numbers[BytesOf(Entries.back())] = Number;
  }
  return {Number << 5 | (-By & 31)};
}

void Quadratic::addProduct(Affine A, Affine B) {
  const auto AddScaled = [&](const Affine &X, uint32_t By) {
    Linear ^= {masked(X.Pieces, By), X.Constant & By};
  };
  for (unsigned Turn = 0; Turn < 2; ++Turn, std::swap(A, B)) {
    if (A.Pieces.empty())
      return AddScaled(B, A.Constant);
    for (auto *Known = Products.begin(); Known != Products.end(); ++Known) {
      if ((*Known)[1].Pieces == A.Pieces)
        std::swap((*Known)[0], (*Known)[1]);
      if ((*Known)[0].Pieces != A.Pieces)
        continue;
      auto [Common, Other] = std::move(*Known);
      Products.erase(Known);
      AddScaled(B, A.Constant ^ Common.Constant);
      Other ^= B;
      return addProduct(std::move(Common), std::move(Other));
    }
  }
  Products.push_back({std::move(A), std::move(B)});
}

bool Quadratic::addsWhole(VariableId Id) const {
  return hasWhole(Linear.Pieces, Id) &&
         none_of(Products, [&](const std::array<Affine, 2> &Pair) {
           return !piecesOf(Pair[0].Pieces, Id).empty() ||
                  !piecesOf(Pair[1].Pieces, Id).empty();
         });
}

} // namespace maskpass::verify
