//===- Matcher.h - Finds the instances of described gadgets ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_VERIFY_STRUCTURE_MATCHER_H
#define MASKPASS_LIB_VERIFY_STRUCTURE_MATCHER_H

#include "../Trace.h"
#include "Descriptions.h"

namespace maskpass::verify {

class Users;

/// The description's shares may be the code's in another order.
struct Match {
  /// Where operands enter: A is share I of one and B share J of the other, in
  /// either order. A gadget of one operand has no B, and J is I.
  struct Entrance {
    TracedWord A, B;
    NodeId At = 0;
    unsigned I = 0, J = 0;
    /// It is any function of A and B, whose rotations are then not known.
    bool IsOpaque = false;
    /// It has only that share, so At is no wire.
    bool IsDiagonal = false;
  };

  const Description *Of = nullptr;
  /// By wire, rotated into one frame. Zero for the inputs.
  std::vector<TracedWord> Words;
  std::vector<Entrance> Entrances;
  /// The steps within field operations: of the wires, and of the diagonals.
  std::vector<NodeId> Steps, DiagonalSteps;
};

/// Its only operand that is not public, or else 0.
NodeId soleOperand(const Trace &Graph, NodeId Id);

/// No node is a wire of two of them. Whether the operands are sharings is left
/// to the caller.
std::vector<Match> matchDescriptions(const Trace &Graph, const Users &Uses);

} // namespace maskpass::verify

#endif
