//===- LocalCheck.cpp - Decides one probe in independent variables --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "LocalCheck.h"

#include "Polynomials.h"

using namespace llvm;

namespace maskpass::verify {
namespace {

constexpr uint64_t MaxStepsEach = 200'000'000, MaxStepsInAll = 10'000'000'000;
constexpr uint64_t MaxKeyBytes = 1 << 26;

using Rows = std::array<Poly, 32>;

/// The 32 polynomials of each variable.
class BitNames {
public:
  explicit BitNames(Polynomials &Ring) : Ring(Ring) {}

  void define(VariableId Id, Rows Value) { Values[Id] = std::move(Value); }

  Rows rowsOf(ArrayRef<Piece> Pieces, uint32_t Constant) {
    Rows Result;
    for (uint32_t Left = Constant; Left != 0; Left &= Left - 1)
      Result[countr_zero(Left)] = {0};
    for (const Piece P : Pieces) {
      const auto [Known, IsNew] = Values.try_emplace(P.variable());
      for (unsigned Bit = 0; IsNew && Bit < 32; ++Bit)
        Known->second[Bit] = {
            Ring.add(P.isMask() ? Variable::Mask : Variable::Secret)};
      for (uint32_t Left = P.Keep; Left != 0; Left &= Left - 1) {
        Poly &Row = Result[countr_zero(Left)];
        Row = Row ^ Known->second[(countr_zero(Left) + P.rotation()) % 32];
        Ring.Steps += 20 + Row.size();
      }
    }
    return Result;
  }

private:
  Polynomials &Ring;
  std::map<VariableId, Rows> Values;
};

Rows expand(Polynomials &Ring, ArrayRef<Rows> Atoms) {
  Rows Sum = Atoms.back();
  for (size_t I = 0; I + 1 < Atoms.size(); I += 2)
    for (unsigned Bit = 0; Bit < 32; ++Bit)
      Sum[Bit] = Sum[Bit] ^ Ring.multiply(Atoms[I][Bit], Atoms[I + 1][Bit]);
  return Sum;
}

/// The factors in pairs, then the linear part.
SmallVector<Affine *, 8> atomsOf(Quadratic &Q) {
  SmallVector<Affine *, 8> Atoms;
  for (auto &[A, B] : Q.Products)
    Atoms.append({&A, &B});
  Atoms.push_back(&Q.Linear);
  return Atoms;
}

bool decideByPolynomials(Polynomials &Ring, LocalProbe &P) {
  BitNames Names(Ring);
  const auto RowsOfAtoms = [&](Quadratic &Q) {
    std::vector<Rows> All;
    for (const Affine *Atom : atomsOf(Q))
      All.push_back(Names.rowsOf(Atom->Pieces, Atom->Constant));
    return All;
  };
  for (auto &[Id, Definition] : P.Defined)
    Names.define(Id, expand(Ring, RowsOfAtoms(Definition)));
  const std::vector<Rows> Atoms = RowsOfAtoms(P.Seen);

  // It is quicker to tell whether they are harmless all together.
  std::vector<Poly> Together;
  for (const Rows &Each : Atoms)
    append_range(Together, Each);
  if (dependenceOnSecrets(Ring, std::move(Together)) <= Dependence::None)
    return true;
  const Rows Sum = expand(Ring, Atoms);
  return Atoms.size() > 1 &&
         dependenceOnSecrets(Ring, {Sum.begin(), Sum.end()}) <=
             Dependence::None;
}

/// The probe, with its variables numbered as they come.
SmallVector<uint32_t, 128> keyOf(const LocalProbe &P) {
  SmallVector<uint32_t, 128> Key;
  SmallDenseMap<VariableId, uint32_t, 32> Numbers;
  const auto NumberOf = [&](VariableId Id) {
    return Numbers.try_emplace(Id, Numbers.size() | (Id & SecretFlag))
        .first->second;
  };
  const auto AddAffine = [&](const Affine &A) {
    Key.append({uint32_t(A.Pieces.size()), A.Constant});
    for (const Piece X : A.Pieces)
      Key.append({NumberOf(X.variable()) << 5 | X.rotation(), X.Keep});
  };
  const auto AddQuadratic = [&](const Quadratic &Q) {
    Key.push_back(Q.Products.size());
    AddAffine(Q.Linear);
    for (const std::array<Affine, 2> &Pair : Q.Products)
      for_each(Pair, AddAffine);
  };
  AddQuadratic(P.Seen);
  for (const auto &[Id, Definition] : P.Defined) {
    Key.push_back(NumberOf(Id));
    AddQuadratic(Definition);
  }
  return Key;
}

bool isUniform(const Quadratic &Q) {
  return any_of(Q.Linear.Pieces, [&](Piece X) {
    return X.isMask() && X.Keep == ~0u && Q.addsWhole(X.variable());
  });
}

} // namespace

bool LocalCheck::recall(const LocalProbe &P, function_ref<bool()> Decide) {
  const SmallVector<uint32_t, 128> Key = keyOf(P);
  const StringRef Bytes(reinterpret_cast<const char *>(Key.data()),
                        Key.size_in_bytes());
  Steps += 5 * Key.size();
  if (const auto Known = Answers.find(Bytes); Known != Answers.end())
    return Known->second;
  const bool Answer = Decide();
  KeyBytes += Bytes.size();
  if (KeyBytes > MaxKeyBytes) {
    Answers.clear();
    KeyBytes = 0;
  }
  return Answers[Bytes] = Answer;
}

/// Most bits of the atoms become single variables. The defined variables stay
/// out of it.
bool LocalCheck::takeOwnBasis(LocalProbe &P) {
  SmallVector<Affine *, 8> Atoms = atomsOf(P.Seen);
  for (auto &[Id, Definition] : P.Defined)
    append_range(Atoms, atomsOf(Definition));
  SmallVector<Form, 8> Free, Defined(Atoms.size());
  for (auto [Atom, Own] : zip_equal(Atoms, Defined)) {
    for (const auto &Definition : P.Defined)
      Own = Own ^ Form(piecesOf(Atom->Pieces, Definition.first));
    Free.push_back(Atom->Pieces ^ Own);
  }
  if (!giveOwnBasis(Free, Steps))
    return false;
  for (auto [Atom, New, Own] : zip_equal(Atoms, Free, Defined))
    Atom->Pieces = New ^ Own;
  return true;
}

bool LocalCheck::isHarmless(LocalProbe P) {
  if (P.Defined.empty() && isUniform(P.Seen))
    return true;
  const auto InOwnBasis = [&] {
    Polynomials Ring(MaxStepsEach);
    const bool Harmless = decideByPolynomials(Ring, P);
    Steps += Ring.Steps;
    return Harmless;
  };
  return Steps < MaxStepsInAll &&
         recall(P, [&] { return takeOwnBasis(P) && recall(P, InOwnBasis); });
}

bool haveFullRank(ArrayRef<std::pair<Form, uint32_t>> Words) {
  Polynomials Ring(MaxStepsInAll);
  BitNames Names(Ring);
  std::vector<Poly> All;
  for (const auto &[Pieces, Keep] : Words) {
    Rows Bits = Names.rowsOf(Pieces, 0);
    for (unsigned Bit = 0; Bit < 32; ++Bit)
      if ((Keep >> Bit & 1) != 0)
        All.push_back(std::move(Bits[Bit]));
  }
  return dependenceOnSecrets(Ring, std::move(All)) == Dependence::Uniform;
}

} // namespace maskpass::verify
