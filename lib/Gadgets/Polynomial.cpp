//===- Polynomial.cpp - Wires in algebraic normal form --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "Polynomial.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"
#include "llvm/Support/ErrorHandling.h"

#include <map>

using namespace maskpass;

static Polynomial sum(const Polynomial &A, const Polynomial &B) {
  Polynomial Sum;
  std::set_symmetric_difference(A.begin(), A.end(), B.begin(), B.end(),
                                std::back_inserter(Sum));
  return Sum;
}

static Polynomial product(const Polynomial &A, const Polynomial &B) {
  Polynomial Product;
  for (Monomial X : A)
    for (Monomial Y : B)
      Product = sum(Product, {X | Y});
  return Product;
}

bool maskpass::fitsMonomials(const Gadget &G) {
  return G.Operands * G.Shares + G.Randoms < 64;
}

std::vector<Polynomial> maskpass::polynomialsOf(const Gadget &G) {
  assert(fitsMonomials(G));
  std::vector<Polynomial> All;
  for (const Wire &W : G.Wires) {
    switch (W.Code) {
    case Wire::Input:
      All.push_back({Monomial(1) << G.input(W.A, W.B)});
      break;
    case Wire::Random:
      All.push_back({Monomial(1) << (G.Operands * G.Shares + W.A)});
      break;
    case Wire::Not:
      All.push_back(sum(All[W.A], {0}));
      break;
    case Wire::Xor:
      All.push_back(sum(All[W.A], All[W.B]));
      break;
    case Wire::And:
      All.push_back(product(All[W.A], All[W.B]));
      break;
    case Wire::RotR:
    case Wire::Times:
    case Wire::Quadratic:
      llvm_unreachable("not a bitwise gadget");
    }
  }
  return All;
}

/// Drops a probe that a random makes uniform and independent of the others,
/// after cancelling that random in them.
static bool dropBlindedProbe(std::vector<Polynomial> &Probes, Monomial Inputs) {
  Monomial Alone = 0, InProducts = 0;
  for (const Polynomial &P : Probes)
    for (Monomial M : P)
      (llvm::has_single_bit(M) ? Alone : InProducts) |= M;
  Monomial Blinding = Alone & ~InProducts & ~Inputs;
  if (!Blinding)
    return false;
  Monomial R = Blinding & -Blinding;
  auto HasR = [&](const Polynomial &P) { return llvm::binary_search(P, R); };
  auto Pivot = llvm::find_if(Probes, HasR);
  Polynomial Dropped = std::move(*Pivot);
  Probes.erase(Pivot);
  for (Polynomial &P : Probes)
    if (HasR(P))
      P = sum(P, Dropped);
  return true;
}

/// The sorted outcomes of Probes over all values of Randoms.
static std::vector<uint32_t> distribution(const std::vector<Polynomial> &Probes,
                                          Monomial Set, Monomial Randoms) {
  std::vector<uint32_t> Outcomes;
  Monomial R = 0;
  do {
    uint32_t Outcome = 0;
    for (const Polynomial &P : Probes) {
      Outcome <<= 1;
      for (Monomial M : P)
        Outcome ^= (M & ~(Set | R)) == 0;
    }
    Outcomes.push_back(Outcome);
  } while ((R = (R - Randoms) & Randoms));
  llvm::sort(Outcomes);
  return Outcomes;
}

Monomial maskpass::inputsNeeded(const Gadget &G,
                                std::vector<Polynomial> Probes) {
  constexpr int MaxEnumerated = 14;
  Monomial Inputs = (Monomial(1) << G.Operands * G.Shares) - 1;
  while (dropBlindedProbe(Probes, Inputs)) {
  }
  Monomial Support = 0;
  for (const Polynomial &P : Probes)
    for (Monomial M : P)
      Support |= M;
  Monomial Randoms = Support & ~Inputs;
  Inputs &= Support;
  if (!Randoms || llvm::popcount(Support) > MaxEnumerated)
    return Inputs;

  std::map<Monomial, std::vector<uint32_t>> Given;
  Monomial Needed = 0, Set = 0;
  do {
    const auto &Here = Given[Set] = distribution(Probes, Set, Randoms);
    for (Monomial Rest = Set; Rest; Rest &= Rest - 1)
      if (Monomial Bit = Rest & -Rest; Given[Set ^ Bit] != Here)
        Needed |= Bit;
  } while ((Set = (Set - Inputs) & Inputs));
  return Needed;
}
