//===- Results.h - Guesses which words are the shares of a product --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file For code in which both shares take on products. The segment runs on
/// some concrete words, each time under two choices of the masks. Two sums of
/// products that change alike are taken for the shares of one result. No proof
/// rests on these guesses.
#ifndef MASKPASS_LIB_VERIFY_LINEAR_RESULTS_H
#define MASKPASS_LIB_VERIFY_LINEAR_RESULTS_H

#include "Context.h"

namespace maskpass::verify::ranks {

struct ResultShares {
  /// Share 0 goes with share 1 when that is rotated right so far.
  std::array<NodeId, 2> Shares;
  int Rotation = 0;
};

struct Guesses {
  std::vector<ResultShares> Results;
  /// By node: OfShare0 or OfShare1 if it looks like such a share, OfBothShares
  /// for a product of one of each, or else 0.
  std::vector<uint8_t> Sides;
  /// By node: a share of one of Results, or a sum on the way to that.
  llvm::BitVector InResult;
};

Guesses guessResults(const Trace &Graph, const Context &Known);

} // namespace maskpass::verify::ranks

#endif
