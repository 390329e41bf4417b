//===- Basis.cpp - Writes some forms in variables of their own ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Forms.h"

using namespace llvm;

namespace maskpass::verify {
namespace {

constexpr size_t MaxMatrixWords = 1 << 24;

/// Gaussian elimination. A row has one word for each old variable, then two for
/// each form: its new mask, and its new secret.
class Echelon {
public:
  Echelon(std::vector<VariableId> Sorted, size_t Forms, uint64_t &Steps)
      : Variables(std::move(Sorted)), Old(Variables.size()),
        Width(Old + 2 * Forms), Pivots(32 * Old, NoPivot), Steps(Steps) {}

  /// Takes the forms in order.
  Form express(ArrayRef<Piece> Pieces, size_t Own) {
    std::vector<uint32_t> Bits(32 * Width), Keeps(64 * (Own + 1));
    for (const Piece P : Pieces) {
      const size_t At =
          lower_bound(Variables, P.variable()) - Variables.begin();
      for (uint32_t Left = P.Keep; Left != 0; Left &= Left - 1)
        Bits[countr_zero(Left) * Width + At] ^=
            rotl(Left & -Left, P.rotation());
    }
    for (unsigned Bit = 0; Bit < 32; ++Bit) {
      uint32_t *Row = &Bits[Bit * Width];
      reduce(Row, Old + 2 * Own, 1u << Bit);
      for (size_t New = 0; New < 2 * (Own + 1); ++New)
        for (uint32_t Left = Row[Old + New]; Left != 0; Left &= Left - 1)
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
  static constexpr size_t NoPivot = SIZE_MAX;

  /// Leaves Row in the new variables. Own is the place of the form's own two.
  void reduce(uint32_t *Row, size_t Own, uint32_t Bit) {
    for (size_t At = 0; At < Old; ++At)
      while (Row[At] != 0) {
        size_t &Pivot = Pivots[32 * At + countr_zero(Row[At])];
        if (Pivot == NoPivot) {
          // A mask takes in all the row, and a secret only what is old in it.
          const bool IsSecret = Variables[At] >= SecretFlag;
          Pivot = Rows.size();
          Rows.insert(Rows.end(), Row, Row + (IsSecret ? Old : Width));
          Rows.resize(Pivot + Width);
          Rows[Pivot + Own + IsSecret] ^= Bit;
        }
        const uint32_t *Other = &Rows[Pivot];
        for (size_t I = At; I < Own + 2; ++I)
          Row[I] ^= Other[I];
        Steps += 5 + (Own - At) / 4;
      }
  }

  const std::vector<VariableId> Variables;
  const size_t Old, Width;
  /// By old bit, where the row starts that has it first. Each row sums to zero.
  std::vector<size_t> Pivots;
  std::vector<uint32_t> Rows;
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
  Echelon Matrix(std::move(Variables), Forms.size(), Steps);
  for (auto [Own, Each] : enumerate(Forms))
    Each = Matrix.express(Each, Own);
  return true;
}

} // namespace maskpass::verify
