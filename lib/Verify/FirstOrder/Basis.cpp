//===- Basis.cpp - Writes some forms in variables of their own ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A bit that is no sum of earlier ones becomes a new variable. With
/// masks m and n, and a secret s:
///
///   m ^ n ^ s     becomes    p
///   n                        q
///   m                        p ^ q ^ t     where the new secret t is s

#include "Forms.h"

#include "maskpass/Support/GF2.h"

#include <algorithm>
#include <functional>

using namespace llvm;

namespace maskpass::verify {
namespace {

constexpr size_t MaxMatrixWords = 1 << 24;

/// Two words for each form so far: its new mask, and its new secret.
struct NewBits {
  SmallVector<uint32_t, 16> Words;

  NewBits &operator^=(const NewBits &Earlier) {
    std::transform(Earlier.Words.begin(), Earlier.Words.end(), Words.begin(),
                   Words.begin(), std::bit_xor());
    return *this;
  }
};

/// A row has one word for each old variable, and is the sum of its NewBits.
class Rewriter {
public:
  Rewriter(std::vector<VariableId> Sorted, size_t Forms, uint64_t &Steps)
      : Variables(std::move(Sorted)), Old(Variables.size()),
        Width(Old + 2 * Forms), Steps(Steps) {
    Basis.reserve(32 * std::min(Old, Forms));
  }

  /// Takes the forms in order.
  Form express(ArrayRef<Piece> Pieces, size_t Own) {
    SmallVector<unsigned, 16> Starts;
    for (const Piece P : Pieces)
      Starts.push_back(
          32 * (lower_bound(Variables, P.variable()) - Variables.begin()));
    std::vector<uint32_t> Keeps(64 * (Own + 1));
    BitVector Row(32 * Old);
    NewBits Sum;
    for (unsigned Bit = 0; Bit < 32; ++Bit) {
      for (const auto &[P, Start] : zip(Pieces, Starts))
        if ((P.Keep >> Bit & 1) != 0)
          Row.flip(Start + (Bit + P.rotation()) % 32);
      Sum.Words.assign(2 * (Own + 1), 0);
      rewrite(Row, Sum, Own, Bit);
      for (size_t New = 0; New < Sum.Words.size(); ++New)
        for (uint32_t Left = Sum.Words[New]; Left != 0; Left &= Left - 1)
          Keeps[32 * New + (countr_zero(Left) - Bit) % 32] |= 1u << Bit;
    }
    Steps += 100 * (Width + 10) + 30 * Pieces.size();
    Form Result;
    for (const bool IsSecret : {false, true})
      for (uint32_t New = 0; New <= Own; ++New)
        for (uint32_t By = 0; By < 32; ++By)
          if (const uint32_t Keep = Keeps[64 * New + 32 * IsSecret + By])
            Result.push_back({(New | IsSecret * SecretFlag) << 5 | By, Keep});
    return Result;
  }

private:
  /// Moves that bit of form number Own from Row to Sum.
  void rewrite(BitVector &Row, NewBits &Sum, size_t Own, unsigned Bit) {
    const auto Charge = [&](unsigned Column) {
      Steps += 5 + (Old + 2 * Own - Column / 32) / 4;
    };
    const int Lead = Basis.reduceLead(
        Row, Sum, [&](const auto &Added) { Charge(Added.Column); });
    if (Lead < 0)
      return;
    Charge(Lead);
    // A mask takes in all the row, and a secret only what is old in it.
    const bool IsSecret = Variables[Lead / 32] >= SecretFlag;
    NewBits Tag = Sum;
    MutableArrayRef<uint32_t> Cleared = (IsSecret ? Tag : Sum).Words;
    std::fill(Cleared.begin(), Cleared.end(), 0);
    for (NewBits *Each : {&Tag, &Sum})
      Each->Words[2 * Own + IsSecret] ^= 1u << Bit;
    Basis.append(Row, std::move(Tag));
    Row.reset();
  }

  const std::vector<VariableId> Variables;
  const size_t Old, Width;
  gf2::Echelon<BitVector, gf2::Pivot::Lowest, NewBits> Basis;
  uint64_t &Steps;
};

} // namespace

bool giveOwnBasis(MutableArrayRef<Form> Forms, uint64_t &Steps) {
  std::vector<VariableId> Variables;
  for (const Form &Each : Forms)
    for (const Piece P : Each)
      if (Variables.empty() || Variables.back() != P.variable())
        Variables.push_back(P.variable());
  std::sort(Variables.begin(), Variables.end());
  Variables.erase(std::unique(Variables.begin(), Variables.end()),
                  Variables.end());
  if (32 * Forms.size() * (Variables.size() + 2 * Forms.size()) >
      MaxMatrixWords)
    return false;
  Rewriter InNewBasis(std::move(Variables), Forms.size(), Steps);
  for (auto [Own, Each] : enumerate(Forms))
    Each = InNewBasis.express(Each, Own);
  return true;
}

} // namespace maskpass::verify
