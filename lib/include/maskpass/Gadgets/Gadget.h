//===- Gadget.h - Each gadget, described once -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A gadget is a list of wires in evaluation order. The brackets are the
/// security: a user may reorder independent wires, but never re-associate.
/// Inline code, loop kernels and the exact check all start from here.
#ifndef MASKPASS_GADGETS_GADGET_H
#define MASKPASS_GADGETS_GADGET_H

#include <cstdint>
#include <string>
#include <vector>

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
  /// No description: a sharing of zero from the masks of a dead secret.
  Recycle,
  /// No description: a share whose mask a Toffoli gate will use up.
  Aging,
  /// A product on 4 to 8 shares with fewer randoms than ISW. It is free SNI,
  /// but on 4 shares only SNI.
  Frugal,
};

/// FreeSni is what the probing checker assumes, and implies Sni: k internal
/// probes and some k output shares need k shares of each operand, and the other
/// output shares are uniform but for their sum. The attacker's last probe
/// leaves none for an output, so for k = Shares - 1 it asks only what Sni does.
/// Probing is security for uniform, independent operands, and does not compose.
enum class Property : uint8_t { Ni, Sni, Pini, FreeSni, Probing };

using WireId = uint32_t;

struct Wire {
  enum Gate : uint8_t {
    Input,  ///< Share B of operand A.
    Random, ///< The gadget's random word number A.
    Not,
    Xor,
    And,
  };
  Gate Code = Input;
  WireId A = 0, B = 0;
};

struct Gadget {
  std::string Name;
  unsigned Shares = 0, Operands = 0, Randoms = 0;
  std::vector<Property> Claims;
  /// The inputs come first, operand by operand.
  std::vector<Wire> Wires;
  /// One for each share, or a single public one.
  std::vector<WireId> Outputs;
  bool PublicOutput = false;

  Gadget(std::string Name, unsigned Shares, unsigned Operands,
         std::vector<Property> Claims = {});

  WireId input(unsigned Operand, unsigned Share) const {
    return Operand * Shares + Share;
  }
  WireId random() { return add({Wire::Random, Randoms++}); }
  WireId bitNot(WireId A) { return add({Wire::Not, A}); }
  WireId bitXor(WireId A, WireId B) { return add({Wire::Xor, A, B}); }
  WireId bitAnd(WireId A, WireId B) { return add({Wire::And, A, B}); }
  /// Copies Part with these wires as its inputs, and returns its outputs.
  std::vector<WireId> instantiate(const Gadget &Part,
                                  const std::vector<WireId> &Inputs);

  /// The wire as a formula, such as "(r0 ^ a0&b1)".
  std::string formula(WireId W) const;

private:
  WireId add(Wire W);
};

Gadget describe(GadgetKind Kind, unsigned Shares);
/// Every description that exists for this many shares.
std::vector<Gadget> allGadgets(unsigned Shares);

/// What a product does for one pair {i, j}, once c_i = a_i b_i: a gadget on two
/// shares from (a, b, c) to the new c. The pairs may come in any order and
/// orientation, and the diagonal terms at any point.
Gadget describePair(GadgetKind Product);

/// a_I ^= r; a_J ^= r, for a fresh r.
struct RefreshStep {
  unsigned I, J;
};
/// GadgetKind::Refresh as such steps, in order. Not for 3 shares, where it is
/// a_0 ^= r; a_1 ^= s; a_2 ^= (r ^ s).
std::vector<RefreshStep> refreshSteps(unsigned Shares);

/// The Imm of an Op::Gadget. Its operands are addresses of arrays of adjacent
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

  uint32_t encode() const { return uint32_t(Kind) | Accumulate << 8; }
  static GadgetCall decode(uint32_t Imm) {
    return {GadgetKind(Imm & 0xff), (Imm >> 8 & 1) != 0};
  }
};

/// The Imm with which a scheme names the gadget of an And or a Refresh.
inline uint32_t byGadget(GadgetKind Kind) { return 0x100 | uint32_t(Kind); }

/// Exposure::Gadget for the Serial-th inline gadget of a function.
inline uint32_t gadgetNumber(uint32_t Serial, GadgetKind Kind) {
  return Serial << 8 | uint32_t(Kind);
}
inline GadgetKind kindOfGadget(uint32_t Number) {
  return GadgetKind(Number & 0xff);
}

} // namespace maskpass

#endif
