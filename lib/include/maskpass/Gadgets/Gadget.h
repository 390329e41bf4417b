//===- Gadget.h - Each gadget, described once -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A gadget is a list of wires in evaluation order. The brackets are the
/// security: a user may reorder independent wires, but never re-associate.
/// Inline code, loop kernels and the exact check all start from here.
#ifndef MASKPASS_GADGETS_GADGET_H
#define MASKPASS_GADGETS_GADGET_H

#include "maskpass/Program/GadgetKind.h"

#include <cstdint>
#include <string>
#include <vector>

namespace maskpass {

/// FreeSni is what the probing checker assumes, and implies Sni: k internal
/// probes and some k output shares need k shares of each operand, and the other
/// output shares are uniform but for their sum. The attacker's last probe
/// leaves none for an output, so for k = Shares - 1 it asks only what Sni does.
/// Probing is security for uniform, independent operands, and does not compose.
/// BitProbing is the same for probes that read single bits of the words.
enum class Property : uint8_t { Ni, Sni, Pini, FreeSni, Probing, BitProbing };

using WireId = uint32_t;

struct Wire {
  enum Gate : uint8_t {
    Input,  ///< Share B of operand A.
    Random, ///< The gadget's random word number A.
    Not,
    Xor,
    And,
    RotR,      ///< A, by B bits.
    Times,     ///< The product in a binary field.
    Quadratic, ///< A function of degree two on that field.
  };
  Gate Code = Input;
  WireId A = 0, B = 0;

  /// How many of A and B are wires.
  unsigned arity() const {
    if (Code == Input || Code == Random)
      return 0;
    return Code == Xor || Code == And || Code == Times ? 2 : 1;
  }
  bool isOverAField() const { return Code == Times || Code == Quadratic; }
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
  WireId rotateRight(WireId A, unsigned By) { return add({Wire::RotR, A, By}); }
  WireId quadratic(WireId A) { return add({Wire::Quadratic, A}); }
  /// Copies Part with these wires as its inputs, and returns its outputs.
  std::vector<WireId> instantiate(const Gadget &Part,
                                  const std::vector<WireId> &Inputs);

  /// The wire as a formula, such as "(r0 ^ a0&b1)".
  std::string formula(WireId W) const;

private:
  WireId add(Wire W);
};

/// Kind is not Opaque, and existsOn() this many shares.
Gadget describe(GadgetKind Kind, unsigned Shares);

/// How a product starts c_i: a gadget on one share from (a, b) to a_i b_i.
Gadget describeDiagonal();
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

} // namespace maskpass

#endif
