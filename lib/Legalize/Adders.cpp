//===- Adders.cpp - Carries and comparisons from XOR and AND --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A run of positions generates a carry (G) or propagates one (P), never
/// both, so XOR joins them: (G, P) o (G', P') = (G ^ P G', P P').
///
/// For four positions, from G = x & y and P = x ^ y:
///
///   G ^= P & G << 1    P &= P << 1    the carries out of runs of two
///   G ^= P & G << 2                   and of four
///   x + y = x ^ y ^ G << 1

#include "Adders.h"

#include "Bits.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace maskpass {

ValueId legalOr(Builder &B, ValueId X, ValueId Y) {
  if (!B.isSecret(X))
    std::swap(X, Y);
  if (!B.isSecret(X) || X == Y)
    return B.bitOr(X, Y);
  uint32_t InX = possibleBits(B, X), InY = possibleBits(B, Y);
  if (!(InX & InY))
    return B.bitXor(X, Y);
  if (!B.isSecret(Y))
    return B.bitXor(B.bitAnd(X, B.bitNot(Y)), Y);
  // A constant touches one share; X ^ Y ^ XY would touch them all twice.
  ValueId Ones = B.constant(InX | InY);
  return B.bitXor(B.bitAnd(B.bitXor(X, Ones), B.bitXor(Y, Ones)), Ones);
}

ValueId anyBit(Builder &B, ValueId X) {
  BitSources Bits = B.sources(X);
  uint32_t Distinct = 0;
  for (unsigned I = 0; I < 32; ++I) {
    if (Bits[I].isConstant() && Bits[I].Bit)
      return B.constant(1);
    if (!Bits[I].isConstant() &&
        !is_contained(ArrayRef(Bits).take_front(I), Bits[I]))
      Distinct |= 1u << I;
  }
  if (!Distinct)
    return B.constant(0);
  X = B.lshr(B.mask(X, Distinct), countr_zero(Distinct));
  for (unsigned Width = bit_width(Distinct) - countr_zero(Distinct);
       Width > 1;) {
    Width = (Width + 1) / 2;
    X = legalOr(B, B.mask(X, lowBits(Width)), B.lshr(X, Width));
  }
  return X;
}

ValueId majority(Builder &B, ValueId X, ValueId Y, ValueId Z) {
  // Z goes into both operands, so it should be the one that costs least.
  auto weight = [&](ValueId V) {
    return popcount(possibleBits(B, V)) + (B.isSecret(V) ? 32 : 0);
  };
  if (weight(X) < weight(Z))
    std::swap(X, Z);
  if (weight(Y) < weight(Z))
    std::swap(Y, Z);
  // Where Z stands alone the operands would be equal, and need a refresh.
  Z = B.mask(Z, possibleBits(B, X) | possibleBits(B, Y));
  return B.bitXor(B.bitAnd(B.bitXor(X, Z), B.bitXor(Y, Z)), Z);
}

namespace {

/// G and P for each position. No carry arises below First.
struct Positions {
  ValueId G, P;
  unsigned First, Count;

  Positions(Builder &B, Addition Sum, unsigned Width)
      : G(majority(B, Sum.X, Sum.Y, Sum.CarryIn)), P(B.bitXor(Sum.X, Sum.Y)) {
    First = std::min<unsigned>(countr_zero(possibleBits(B, G)), Width);
    Count = Width - First;
  }
};

} // namespace

/// Little linear work, but two products and a refresh for each level.
static ValueId koggeStone(Builder &B, Positions At) {
  ValueId G = At.G, P = At.P;
  for (unsigned Step = 1; Step < At.Count; Step *= 2) {
    G = B.bitXor(G, B.bitAnd(P, B.shl(G, Step)));
    if (2 * Step < At.Count)
      P = B.bitAnd(P, B.shl(P, Step));
  }
  return G;
}

/// Each level changes only the upper half of every block of 2 * Step positions,
/// so one product holds the new G there and the new P in the lower half.
static ValueId sklansky(Builder &B, Positions At) {
  ValueId G = At.G, P = At.P;
  for (unsigned Step = 1; Step < At.Count; Step *= 2) {
    uint32_t Upper =
        (repeated(lowBits(Step) << Step, 2 * Step) & lowBits(At.Count))
        << At.First;
    uint32_t Lower = Upper >> Step;
    ValueId UpperP = B.mask(P, Upper);
    if (2 * Step >= At.Count) {
      ValueId Below = B.spread(G, At.First + Step - 1);
      return B.bitXor(G, B.bitAnd(UpperP, Below));
    }
    // The last position of each lower half speaks for all of it.
    uint32_t Last = (Upper & ~(Upper << 1)) >> 1;
    ValueId Below = B.bitXor(
        B.shl(B.mask(G, Last), 1),
        B.lshr(B.withConstant(Op::Xor, B.mask(P, Last), Last), Step - 1));
    for (unsigned By = 1; By < Step; By *= 2)
      Below = B.bitXor(Below, B.shl(Below, By));
    ValueId Both = B.bitAnd(B.bitXor(UpperP, B.lshr(UpperP, Step)), Below);
    G = B.bitXor(G, B.mask(Both, Upper));
    P = B.bitXor(P, B.shl(B.mask(Both, Lower), Step));
  }
  return G;
}

ValueId carries(Builder &B, const CostModel &Cost, Addition Sum,
                unsigned Width) {
  Positions At(B, Sum, Width);
  if (At.Count <= 1)
    return At.G;
  unsigned Levels = Log2_32_Ceil(At.Count);
  return Cost.cheapest(
      B, {{[&] { return sklansky(B, At); }},
          {[&] { return koggeStone(B, At); }, (Levels - 1) * Cost.Refresh}});
}

ValueId carryOut(Builder &B, Addition Sum, unsigned Width) {
  if (!Width)
    return Sum.CarryIn;
  Positions At(B, Sum, Width);
  if (!At.Count)
    return B.constant(0);
  // A tree towards bit 31. After its first level one word holds each block's G
  // in the block's top bit and its P in the next.
  uint32_t Used = ~lowBits(32 - At.Count);
  ValueId G = B.mask(B.shl(At.G, 32 - Width), Used);
  ValueId P = B.mask(B.shl(At.P, 32 - Width), Used);
  for (unsigned Step = 1; Step < At.Count; Step *= 2) {
    uint32_t Top = repeated(1u << (2 * Step - 1), 2 * Step);
    unsigned Offset = Step > 1;
    ValueId Above = B.shl(B.mask(P, Top >> Offset), Offset);
    ValueId Below = B.shl(B.mask(G, Top >> Step), Step);
    if (2 * Step < At.Count) {
      Above = B.bitXor(Above, B.lshr(Above, 1));
      Below = B.bitXor(
          Below, B.shl(B.mask(P, Top >> (Step + Offset)), Step + Offset - 1));
    }
    G = P = B.bitXor(B.mask(G, Top), B.bitAnd(Above, Below));
  }
  return B.lshr(G, 31);
}

ValueId sumWith(Builder &B, Addition Sum, ValueId Carries) {
  ValueId Partial = B.bitXor(B.bitXor(Sum.X, Sum.Y), Sum.CarryIn);
  return B.bitXor(Partial, B.shl(Carries, 1));
}

} // namespace maskpass
