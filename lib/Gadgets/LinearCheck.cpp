//===- LinearCheck.cpp - The claims of gadgets that rotate words ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Each bit of each wire is a sum of bits of the secret and of its masks.
/// Probes learn something just if the masks cancel in some sum of their bits.
/// With a0 = x ^ a1 ^ a2, the probes a0 and a1 ^ a2 give x. If the second is
/// (a1 >>> 7) ^ (a2 >>> 13), no two bits tell anything, but the parities of the
/// two words still give that of x.

#include "OtherChecks.h"

#include "maskpass/Support/GF2.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace maskpass {

static constexpr unsigned Bits = 32;

/// By wire, then bit. The secret has the lowest variables, and shares 1 and up
/// have the others. Empty if G is not linear.
static std::vector<BitVector> bitsOfWires(const Gadget &G) {
  std::vector<BitVector> Rows;
  for (const Wire &W : G.Wires) {
    if (W.Code != Wire::Input && W.Code != Wire::Xor && W.Code != Wire::RotR)
      return {};
    for (unsigned Bit = 0; Bit < Bits; ++Bit) {
      BitVector Row(Bits * G.Shares);
      if (W.Code == Wire::RotR) {
        Row = Rows[Bits * W.A + (Bit + W.B) % Bits];
      } else if (W.Code == Wire::Xor) {
        Row = Rows[Bits * W.A + Bit];
        Row ^= Rows[Bits * W.B + Bit];
      } else {
        for (unsigned Share = 0; Share < G.Shares; ++Share)
          Row[Bits * Share + Bit] = W.B == 0 || W.B == Share;
      }
      Rows.push_back(std::move(Row));
    }
  }
  return Rows;
}

GadgetVerdict checkLinear(const Gadget &G, Property Claim) {
  const std::vector<BitVector> Rows = bitsOfWires(G);
  if (Rows.empty() || G.Operands != 1)
    return {};
  const unsigned Width = Claim == Property::BitProbing ? 1 : Bits;
  GadgetVerdict Attack = {GadgetVerdict::Fails, {}, {}};
  auto IsBlind = [&](ArrayRef<unsigned> Probes) {
    gf2::Echelon<BitVector, gf2::Pivot::Highest> Seen;
    Attack.Probes.clear();
    for (unsigned Probe : Probes) {
      Attack.Probes.push_back(Probe * Width / Bits);
      for (const BitVector &Row : ArrayRef(Rows).slice(Probe * Width, Width))
        Seen.insert(Row);
    }
    return all_of(Seen.rows(),
                  [](const auto &Row) { return Row.Column >= Bits; });
  };
  if (allSmallSets(Rows.size() / Width, G.Shares - 1, IsBlind))
    return {GadgetVerdict::Holds, {}, {}};
  return Attack;
}

} // namespace maskpass
