//===- Structure.h - Rebuilds the circuit from a run ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_VERIFY_STRUCTURE_STRUCTURE_H
#define MASKPASS_LIB_VERIFY_STRUCTURE_STRUCTURE_H

#include "ExactCheck.h"
#include "Sharings.h"

namespace maskpass::verify {

/// The circuit of all the segments so far.
struct WholeCircuit {
  explicit WholeCircuit(MoveTable &Moves) : Linear(Moves) {}

  Sharing input(SecretWord Where);
  /// Equal numbers mean equal public words.
  uint32_t numberOf(const Trace &Graph, TracedWord Public);

  Sharings Linear;
  /// By buffer and offset.
  std::map<std::pair<unsigned, int32_t>, Sharing> Inputs;
  std::map<std::array<uint32_t, 5>, uint32_t> PublicWords;
  /// Some inputs stand for any sharings, which may be related.
  bool HasStandIns = false;
  /// The origins of the products that are not free SNI.
  std::set<uint32_t> OnlySni;
};

/// The gadgets of a segment, and the linear functions between them.
struct Structure {
  Structure(const Trace &Graph, WholeCircuit &Whole)
      : Graph(Graph), Whole(Whole), Linear(Whole.Linear) {}

  /// A gadget as the circuit sees it. A refresh has no B.
  struct Gate {
    Sharing Result, A, B;
    /// Up to MaxExactShares.
    GadgetWires Wires;
  };

  Sharing sharingOf(TracedWord W) const {
    return OfNode[W.node()].rotated(W.rotation());
  }

  const Trace &Graph;
  Roles Found;
  WholeCircuit &Whole;
  Sharings &Linear;
  /// For each node that is a share.
  std::vector<Sharing> OfNode;
  /// By gadget, and by Trace::Outputs.
  std::vector<Gate> Gates;
  std::vector<Sharing> Outputs;
  /// Why an ISW product is not in the circuit as it was computed.
  std::optional<Finding> Untracked;
};

/// Checks isolation and each gadget. Null, with Why set, if that fails.
std::unique_ptr<Structure> recoverStructure(const Trace &Graph,
                                            WholeCircuit &Whole, Finding &Why);

/// What a path leaves in one word of a secret as it returns.
struct Returned {
  Sharing Value;
  uint32_t Written = 0;
  /// What to say if it is not fresh.
  Finding IfStale;
};

/// The probing check of the circuit, and of each path's outputs as later
/// inputs. Published has the entries that other outputs take their masks from.
std::vector<Finding>
checkComposition(const WholeCircuit &Whole,
                 const std::deque<binary::Instruction> &Code,
                 llvm::ArrayRef<std::vector<Returned>> Paths,
                 llvm::ArrayRef<uint32_t> Published);

/// The transitions that may need more than one probe does.
std::vector<Transition> harmfulTransitions(Structure &Recovered);

/// What the next segment is told about a word that is not public.
Meaning meaningOf(Structure &Recovered, NodeId Id);
/// What holds of a word that means either.
Meaning joinMeanings(Meaning A, Meaning B, unsigned Shares);

} // namespace maskpass::verify

#endif
