//===- Pads.h - Shows that the variables of cuts are independent ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The inputs' masks, the random words, and the variables of cuts with a
/// fresh random word are jointly uniform. Any other cut is p ^ f for a pad p.
/// If p is uniform, and independent of the words in f and of all that are still
/// wanted, so is the cut, and it takes the place of p. By induction, the words
/// that are wanted at one time are distributed as their forms say.
///
/// This looks for an order of the cuts in which that holds. It need not be the
/// machine's. Taking a cut never hinders another, so any that fits will do.
///
///   c = z0 ^ (x0 & y0) ^ (x0 & y1)     z0 is the pad, and c replaces it, once
///                                      no word with z's mask is still wanted
#ifndef MASKPASS_LIB_VERIFY_FIRSTORDER_PADS_H
#define MASKPASS_LIB_VERIFY_FIRSTORDER_PADS_H

#include "Cuts.h"

namespace maskpass::verify {

/// Sets of Linear nodes that must be wanted at the same time.
class Demands {
public:
  void add(llvm::ArrayRef<NodeId> Together) {
    llvm::append_range(Nodes, Together);
    Ends.push_back(Nodes.size());
  }
  size_t size() const { return Ends.size() - 1; }
  llvm::ArrayRef<NodeId> operator[](size_t I) const {
    return llvm::ArrayRef(Nodes).slice(Ends[I], Ends[I + 1] - Ends[I]);
  }

private:
  std::vector<NodeId> Nodes;
  std::vector<size_t> Ends = {0};
};

/// Gives a wanted word in mask variables that are jointly uniform, and in fresh
/// random words, which are MaxVariables plus their node.
using Valuation = llvm::function_ref<Affine(TracedWord)>;

/// Calls Meet for each demand whose time comes.
void followPads(const Trace &Graph, const Cuts &Found, Demands Asked,
                llvm::function_ref<void(size_t, Valuation)> Meet);

} // namespace maskpass::verify

#endif
