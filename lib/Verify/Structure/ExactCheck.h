//===- ExactCheck.h - Checks a recovered gadget on its own wires ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_VERIFY_STRUCTURE_EXACTCHECK_H
#define MASKPASS_LIB_VERIFY_STRUCTURE_EXACTCHECK_H

#include "GadgetShape.h"
#include "SmallGadget.h"

#include <set>

namespace maskpass::verify {

struct Structure;

/// The verdicts on one wiring, which all its instances share.
class CheckedWiring {
public:
  static CheckedWiring &of(const Gadget &G, llvm::ArrayRef<WideProbe> Rows);

  /// Whether it has the properties that it claims, with these probes too.
  bool holds(const std::set<WideProbe> &Transitions);

  CheckedWiring(Gadget Wiring, llvm::ArrayRef<WideProbe> Rows);

private:
  bool tryWith(const std::set<WideProbe> &New,
               const std::set<WideProbe> &Old) const;

  const Gadget G;
  /// Single wires, outputs and rows.
  std::set<WideProbe> Always;
  bool HoldsAlone = false;
  /// They have passed together, and so has any part of them.
  std::set<WideProbe> Passed;
  std::map<std::set<WideProbe>, bool> Others;
};

/// A gadget of up to MaxExactShares, as the registers hold it.
struct GadgetWires {
  CheckedWiring *Checked = nullptr;
  /// Without the inputs.
  llvm::DenseMap<NodeId, WireId> OfNode;
  /// By share index. Empty if the wiring may number the shares differently.
  std::vector<WireId> Outputs;
  /// The words of the operands. One may be several inputs.
  llvm::SmallVector<std::pair<NodeId, WireId>, 8> Inputs;
};

/// The products in Shape must have their operands in order.
GadgetWires copyWires(const Structure &S, const FoundGadget &G,
                      const GadgetShape &Shape);
GadgetWires wiresOf(const Match &M);

} // namespace maskpass::verify

#endif
