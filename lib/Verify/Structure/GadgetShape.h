//===- GadgetShape.h - Checks how a gadget's wires are connected ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The shapes that are accepted have proofs for every number of shares:
/// ISW's product in either form and with its pairs in any order, PINI1, ISW's
/// refresh, and the refresh of Battistello et al.
#ifndef MASKPASS_LIB_VERIFY_STRUCTURE_GADGETSHAPE_H
#define MASKPASS_LIB_VERIFY_STRUCTURE_GADGETSHAPE_H

#include "Roles.h"

namespace maskpass::verify {

/// Each word is rotated into the frame of the gadget's share 0.
struct GadgetShape {
  /// The operands of an AND.
  struct Product {
    TracedWord A, B;
    /// The AND itself, or the word that a refresh starts from.
    NodeId Id = 0;
  };
  /// The two cross products of the shares I and J. In PINI1 the first is share
  /// I's and the second share J's, and B is known only up to a constant.
  struct Pair {
    unsigned I = 0, J = 0;
    llvm::SmallVector<Product, 2> Crosses;
    /// In PINI1, the complements of their operands A.
    llvm::SmallVector<TracedWord, 2> Complements;
  };

  /// By share index: a_i & b_i, or in a refresh a_i alone.
  llvm::SmallVector<Product, 4> Starts;
  llvm::SmallVector<Pair, 6> Pairs;
  /// The halves of PINI1, and from three shares all sums and the brackets in
  /// them, each with the share that it goes into.
  llvm::SmallVector<std::pair<NodeId, unsigned>, 4> RowWires;
  /// By share index, how far the output node must be rotated into that frame.
  llvm::SmallVector<int, 4> Frames;
};

/// Says what is wrong, or nothing if the shape is a proved one.
llvm::StringRef readShape(const Trace &Graph, const Roles &Found,
                          const FoundGadget &G, GadgetShape &Shape);

} // namespace maskpass::verify

#endif
