//===- Succession.h - Which words may follow each other -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Two words are harmless in succession, in a register, port, bus or
/// memory word, if the pair needs no more input shares than one probe may. A
/// wire that is blinded by a random word which the other lacks is free. That
/// holds against one probe, so this rule is for two shares only.
///
///   a0&b1, then a1&b0         needs both shares of each operand: not harmless
///   a0&b1, then r ^ a0&b1     the second is blinded: harmless
#ifndef MASKPASS_GADGETS_SUCCESSION_H
#define MASKPASS_GADGETS_SUCCESSION_H

#include "maskpass/Gadgets/Gadget.h"
#include "maskpass/Program/Program.h"

#include <map>

namespace maskpass {

/// How the words A and B of a query may be related. The defaults assume the
/// worst. A word that was computed before any output of a gadget cannot come
/// from that gadget.
struct Kinship {
  /// A may be computed from an output of B's gadget, and the reverse.
  bool AFromB = true, BFromA = true;
  /// Both are of one run of their block. If not, equal gadget numbers are
  /// different gadgets, and LoopShares have different indices.
  bool SameRun = true;
};

class SuccessionRule {
public:
  bool harmless(Exposure A, Exposure B, Kinship Kin = {});

private:
  /// For each operand, a bit for each share.
  using Needs = llvm::SmallVector<uint32_t, 3>;

  bool withinGadget(Exposure A, Exposure B);
  bool besideShare(Exposure W, unsigned Index, bool FromOutput);
  bool besideWire(Exposure First, Exposure Second, bool FromOutput);
  /// The share indices, of any operand, that W needs.
  uint32_t indicesOf(Exposure W);
  const Gadget &gadgetOf(Exposure W);
  const Needs &needs(Exposure Of, WireId A, WireId B);

  static constexpr unsigned Shares = 2;
  std::map<GadgetKind, Gadget> Gadgets;
  std::map<std::tuple<GadgetKind, WireId, WireId>, Needs> Known;
};

} // namespace maskpass

#endif
