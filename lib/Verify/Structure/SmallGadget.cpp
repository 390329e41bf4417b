//===- SmallGadget.cpp - Tries every set of probes on a small gadget ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Once the shares of a are fixed, each wire is affine in the shares of b
/// and the randoms. It is then uniform beside the earlier wires, or a sum of
/// them and of shares of b. The probes need those shares, and the shares of a
/// that change which sum it is:
///
///   a1 = 0:   r, uniform      r ^ a1 b0 = the first
///   a1 = 1:   r, uniform      r ^ a1 b0 = the first ^ b0      needs a1 and b0

#include "SmallGadget.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/ADT/bit.h"

#include <array>

using namespace llvm;

namespace maskpass::verify {
namespace {

constexpr unsigned Cases = 1 << MaxExactShares, MaxRandoms = 11;
// The bits of an affine function: the shares of b, a constant, the randoms.
constexpr uint16_t One = 1 << MaxExactShares, FirstRandom = 2 * One;

/// One affine function for each value of a's shares.
using Form = std::array<uint16_t, Cases>;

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

/// What some wires show together.
class Sight {
public:
  void add(const Form &Wire) {
    // Above the bits of a Form, a sum has one for each wire in it.
    const uint64_t Own = uint64_t(1) << (16 + Wires++);
    std::array<uint64_t, Cases> Left;
    for (unsigned A = 0; A < Cases; ++A) {
      Left[A] = reduce(Pivots[A], Wire[A] | Own);
      OfB |= Left[A] % One;
    }
    for (unsigned Share = 1; Share < Cases; Share *= 2)
      for (unsigned A = 0; A < Cases && (OfA & Share) == 0; ++A)
        if (Left[A] != Left[A ^ Share])
          OfA |= Share;
  }

  /// The shares that are needed to simulate them.
  unsigned OfA = 0, OfB = 0;

private:
  using Sums = std::array<uint64_t, MaxRandoms>;

  /// 0 if the wire is uniform beside the earlier ones.
  static uint64_t reduce(Sums &ByRandom, uint64_t Sum) {
    while (const uint16_t Randoms = uint16_t(Sum) / FirstRandom) {
      uint64_t &Pivot = ByRandom[countr_zero(Randoms)];
      if (Pivot == 0)
        Pivot = Sum;
      Sum ^= Pivot;
    }
    return Sum;
  }

  std::array<Sums, Cases> Pivots = {};
  unsigned Wires = 0;
};

class ProbeSets {
public:
  ProbeSets(const Gadget &G, Property Claim, ArrayRef<WideProbe> Probes)
      : Order(G.Shares - 1), Claim(Claim), Probes(Probes) {
    for (const Wire &W : G.Wires) {
      Form Values{};
      for (unsigned A = 0; A < Cases; ++A)
        Values[A] = evaluate(G, W, Forms, A);
      Forms.push_back(Values);
    }
  }

  struct Set {
    Sight Seen;
    unsigned Size = 0, Internal = 0, Given = 0;
  };

  /// Whether all is well with one of the probes from From to To, and any more.
  bool extend(const Set &SoFar, size_t From, size_t To) const {
    for (const size_t Index : seq(From, To)) {
      const WideProbe &Probe = Probes[Index];
      Set Next = SoFar;
      for (const WireId Id : Probe.Wires)
        Next.Seen.add(Forms[Id]);
      Next.Internal += unsigned((Probe.Pinned | Probe.Output) == 0);
      Next.Given |= Probe.Pinned | (Claim == Property::Pini ? Probe.Output : 0);
      const unsigned OfA = Next.Seen.OfA & ~Next.Given;
      const unsigned OfB = Next.Seen.OfB & ~Next.Given;
      const unsigned Cost = Claim == Property::Pini
                                ? popcount(OfA | OfB)
                                : std::max(popcount(OfA), popcount(OfB));
      if (Cost > Next.Internal ||
          (++Next.Size < Order && !extend(Next, Index + 1, Probes.size())))
        return false;
    }
    return true;
  }

private:
  const unsigned Order;
  const Property Claim;
  const ArrayRef<WideProbe> Probes;
  std::vector<Form> Forms;
};

} // namespace

std::vector<WideProbe> singleProbes(const Gadget &G) {
  std::vector<WideProbe> All;
  for (const WireId Id : seq<WireId>(G.Wires.size())) {
    const unsigned Share = find(G.Outputs, Id) - G.Outputs.begin();
    All.push_back({{Id}, 0, uint8_t(Share < G.Shares ? 1 << Share : 0)});
  }
  return All;
}

bool hasProperty(const Gadget &G, Property Claim, ArrayRef<WideProbe> Probes,
                 size_t New) {
  assert(G.Shares <= MaxExactShares && G.Operands <= 2 &&
         G.Randoms <= MaxRandoms);
  assert(Claim == Property::Sni || Claim == Property::Pini);
  return ProbeSets(G, Claim, Probes).extend({}, 0, New);
}

} // namespace maskpass::verify
