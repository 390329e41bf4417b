//===- SmallGadget.cpp - Tries every set of probes on a small gadget ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Once the shares of a are fixed, each wire is affine in the shares of b
/// and the randoms. Probes need just the shares on which the bias of one of
/// their sums depends, and a sum has a bias only where it holds no random.

#include "SmallGadget.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/bit.h"

#include <array>

using namespace llvm;

namespace maskpass::verify {
namespace {

constexpr unsigned Cases = 1 << MaxExactShares;
// The bits of an affine function: the shares of b, a constant, the randoms.
constexpr uint16_t One = 1 << MaxExactShares, FirstRandom = 2 * One;

/// One affine function for each value of a's shares.
using Form = std::array<uint16_t, Cases>;

Form operator^(Form X, const Form &Y) {
  for (unsigned A = 0; A < Cases; ++A)
    X[A] ^= Y[A];
  return X;
}

uint16_t evaluate(const Gadget &G, const Wire &W, ArrayRef<Form> Earlier,
                  unsigned A) {
  switch (W.Code) {
  case Wire::Input:
    return W.A + 1 == G.Operands ? 1 << W.B : (A >> W.B & 1) * One;
  case Wire::Random:
    return FirstRandom << W.A;
  case Wire::Not:
    return Earlier[W.A][A] ^ One;
  case Wire::Xor:
    return Earlier[W.A][A] ^ Earlier[W.B][A];
  default:
    const uint16_t X = Earlier[W.A][A], Y = Earlier[W.B][A];
    assert(((X & ~One) == 0 || (Y & ~One) == 0) && "no factor is known");
    return X == 0 || Y == 0 ? 0 : X == One ? Y : X;
  }
}

/// The shares of b in the low bits, and those of a above them.
unsigned sharesNeeded(Form Sum) {
  unsigned Needed = 0;
  for (uint16_t &Affine : Sum) {
    Affine = std::min(Affine, FirstRandom);
    Needed |= Affine % One;
  }
  for (unsigned Share = 0; Share < MaxExactShares; ++Share)
    for (unsigned A = 0; A < Cases; ++A)
      if (Sum[A] != Sum[A ^ 1 << Share])
        Needed |= One << Share;
  return Needed;
}

class ProbeSets {
public:
  ProbeSets(const Gadget &G, Property Claim) : G(G), Claim(Claim) {
    for (const Wire &W : G.Wires) {
      Form Values{};
      for (unsigned A = 0; A < Cases; ++A)
        Values[A] = evaluate(G, W, Forms, A);
      Forms.push_back(Values);
    }
  }

  /// Sums holds the sums of all subsets of the probes so far.
  bool extend(WireId From, unsigned Internal, unsigned Outputs,
              unsigned Needed) {
    const unsigned OfB = Needed % One, OfA = Needed / One;
    const int Cost = Claim == Property::Pini
                         ? popcount((OfA | OfB) & ~Outputs)
                         : std::max(popcount(OfA), popcount(OfB));
    if (unsigned(Cost) > Internal)
      return false;
    const size_t Known = Sums.size();
    if (Internal + popcount(Outputs) + 1 == G.Shares)
      return true;
    for (WireId Probe = From; Probe < Forms.size(); ++Probe) {
      unsigned More = Needed;
      Sums.resize(Known);
      for (size_t Subset = 0; Subset < Known; ++Subset)
        More |= sharesNeeded(Sums.emplace_back(Sums[Subset] ^ Forms[Probe]));
      const unsigned Share = find(G.Outputs, Probe) - G.Outputs.begin();
      const bool IsOutput = Share < G.Shares;
      if (!extend(Probe + 1, Internal + !IsOutput,
                  Outputs | unsigned(IsOutput) << Share, More))
        return false;
    }
    return true;
  }

private:
  const Gadget &G;
  const Property Claim;
  std::vector<Form> Forms, Sums = {Form{}};
};

} // namespace

bool hasProperty(const Gadget &G, Property Claim) {
  assert(G.Shares <= MaxExactShares && G.Operands <= 2 && G.Randoms <= 11);
  assert(Claim == Property::Sni || Claim == Property::Pini);
  return ProbeSets(G, Claim).extend(0, 0, 0, 0);
}

} // namespace maskpass::verify
