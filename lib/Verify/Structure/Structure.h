//===- Structure.h - Rebuilds the circuit from a run ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_VERIFY_STRUCTURE_STRUCTURE_H
#define MASKPASS_LIB_VERIFY_STRUCTURE_STRUCTURE_H

#include "GadgetShape.h"
#include "Sharings.h"
#include "SmallGadget.h"

namespace maskpass::verify {

/// The gadgets of a run, and the linear functions between them.
struct Structure {
  explicit Structure(Trace &Graph) : Graph(Graph), Linear(Graph.Moves) {}

  /// A gadget as the circuit sees it. A refresh has no B.
  struct Gate {
    Sharing Result, A, B;
  };

  Sharing sharingOf(TracedWord W) const {
    return OfNode[W.node()].rotated(W.rotation());
  }

  const Trace &Graph;
  Roles Found;
  Sharings Linear;
  /// For each node that is a share.
  std::vector<Sharing> OfNode;
  /// By gadget, and by Trace::Outputs.
  std::vector<Gate> Gates;
  std::vector<Sharing> Outputs;
};

/// Checks isolation and each gadget. Null, with Why set, if that fails.
std::unique_ptr<Structure> recoverStructure(Trace &Graph, Finding &Why);

/// Whether a gadget of up to MaxExactShares is SNI, and PINI if it is PINI1.
/// The products in Shape must have their operands in order.
bool passesExactCheck(const Structure &S, const FoundGadget &G,
                      const GadgetShape &Shape);

/// The probing check of the circuit, and of its outputs as later inputs.
std::vector<Finding> checkComposition(const Structure &Recovered);

/// The transitions that may need more than one probe does.
std::vector<Transition> harmfulTransitions(Structure &Recovered);

} // namespace maskpass::verify

#endif
