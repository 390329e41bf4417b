//===- GadgetKind.h - How a program names a gadget ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file lib/Gadgets has the wires of each.
#ifndef MASKPASS_PROGRAM_GADGETKIND_H
#define MASKPASS_PROGRAM_GADGETKIND_H

#include <cstdint>
#include <tuple>

namespace maskpass {

enum class GadgetKind : uint8_t {
  /// Ishai, Sahai and Wagner: c_i ^= r; c_j ^= (r ^ a_i b_j) ^ a_j b_i.
  Isw,
  /// The same, balanced: c_i ^= r ^ a_i b_j; c_j ^= r ^ a_j b_i.
  IswBalanced,
  /// Cassiers and Standaert's PINI1.
  Pini,
  /// The cheapest SNI refresh: ISW's at 2 and 4 shares, two randoms at 3, and
  /// that of Battistello et al. from 5.
  Refresh,
  /// Refresh, then the XOR of the shares from left to right.
  Unmask,
  /// No description: a wire of which nothing is known.
  Opaque,
  /// The product of Belaid et al. (EUROCRYPT 2016), with about half of ISW's
  /// randoms. Only NI: a Refresh follows it.
  Thrifty,
  /// On 2 shares, (a, b, c) to c ^ a&b. On 3, (a, b, c, z) to c ^ ~a&b for a
  /// sharing z of zero. No randoms, and neither NI nor SNI: see Toffoli.h.
  Toffoli,
  /// A sharing of zero from the masks of a dead secret.
  Recycle,
  /// The parallel product of two words of slices.
  Sliced,
  /// A product on 4 to 8 shares with fewer randoms than ISW. It is free SNI,
  /// but on 4 shares only SNI.
  Frugal,
};

/// In the text form of a program, in the order of the enumeration.
inline constexpr const char *GadgetNames[] = {
    "isw",     "balanced", "pini",    "refresh", "unmask", "opaque",
    "thrifty", "toffoli",  "recycle", "sliced",  "frugal"};

/// Whether it is one of those that every scheme may use, at every order.
constexpr bool isBasicGadget(GadgetKind Kind) {
  return Kind == GadgetKind::Isw || Kind == GadgetKind::IswBalanced ||
         Kind == GadgetKind::Pini || Kind == GadgetKind::Refresh ||
         Kind == GadgetKind::Unmask;
}

/// Whether it computes the AND of two secrets, with a word for each share.
constexpr bool isProduct(GadgetKind Kind) {
  return Kind == GadgetKind::Isw || Kind == GadgetKind::IswBalanced ||
         Kind == GadgetKind::Pini || Kind == GadgetKind::Thrifty ||
         Kind == GadgetKind::Frugal;
}

constexpr bool existsOn(GadgetKind Kind, unsigned Shares) {
  if (Kind == GadgetKind::Toffoli || Kind == GadgetKind::Recycle)
    return Shares == 2 || Shares == 3;
  return Kind != GadgetKind::Frugal || (Shares >= 4 && Shares <= 8);
}

/// What an Op::Gadget runs. Its operands are addresses of arrays of adjacent
/// shares, aligned to 4:
///
///   a product   (C, A, B)     C = A & B. C overlaps no operand.
///   Accumulate  (C, A, B, D)  C = (A & B) ^ D. D[i] meets the finished share i
///                             of the product, last. C overlaps no operand.
///   Refresh     (C, A)        C may be A itself.
///   Unmask      (C, A)        Yields the value. C is scratch, and may be A.
///
/// An emitter may compute Isw as IswBalanced.
struct GadgetCall {
  GadgetKind Kind = GadgetKind::Isw;
  bool Accumulate = false;

  bool operator<(const GadgetCall &O) const {
    return std::tie(Accumulate, Kind) < std::tie(O.Accumulate, O.Kind);
  }
};

} // namespace maskpass

#endif
