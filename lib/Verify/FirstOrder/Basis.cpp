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

using namespace llvm;

namespace maskpass::verify {
namespace {

constexpr size_t MaxMatrixWords = 1 << 24;

/// A row has one word for each old variable. Its tag has two for each form: the
/// form's new mask, and its new secret. A row and its tag sum to zero.
class Rewriter {
public:
  Rewriter(std::vector<VariableId> Sorted, size_t Forms, uint64_t &Steps)
      : Variables(std::move(Sorted)), Old(Variables.size()),
        Width(Old + 2 * Forms), Steps(Steps) {}

  /// Takes the forms in order.
  Form express(ArrayRef<Piece> Pieces, size_t Own) {
    std::vector<BitVector> Rows(32, BitVector(32 * Old));
    for (const Piece P : Pieces) {
      const size_t At =
          lower_bound(Variables, P.variable()) - Variables.begin();
      for (uint32_t Left = P.Keep; Left != 0; Left &= Left - 1) {
        const unsigned Bit = countr_zero(Left);
        Rows[Bit].flip(32 * At + (Bit + P.rotation()) % 32);
      }
    }
    std::vector<uint32_t> Keeps(64 * (Own + 1));
    for (unsigned Bit = 0; Bit < 32; ++Bit) {
      const BitVector Sum = rewrite(std::move(Rows[Bit]), Own, Bit);
      for (const unsigned New : Sum.set_bits())
        Keeps[New / 32 * 32 + (New - Bit) % 32] |= 1u << Bit;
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
  /// That bit of form number Own, in the new variables.
  BitVector rewrite(BitVector Row, size_t Own, unsigned Bit) {
    const auto Charge = [&](unsigned Column) {
      Steps += 5 + (Old + 2 * Own - Column / 32) / 4;
    };
    BitVector Sum(64 * (Own + 1));
    const int Lead = Basis.reduceLead(
        Row, Sum, [&](const auto &Added) { Charge(Added.Column); });
    if (Lead < 0)
      return Sum;
    Charge(Lead);
    // A mask takes in all the row, and a secret only what is old in it.
    const bool IsSecret = Variables[Lead / 32] >= SecretFlag;
    BitVector Tag = IsSecret ? BitVector(Sum.size()) : Sum;
    Tag.flip(64 * Own + 32 * IsSecret + Bit);
    Sum ^= Tag;
    Basis.append(std::move(Row), std::move(Tag));
    return Sum;
  }

  const std::vector<VariableId> Variables;
  const size_t Old, Width;
  gf2::Echelon<BitVector, gf2::Pivot::Lowest, BitVector> Basis;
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
