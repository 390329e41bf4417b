//===- Randoms.h - Which gadget family each random word serves ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_VERIFY_STRUCTURE_RANDOMS_H
#define MASKPASS_LIB_VERIFY_STRUCTURE_RANDOMS_H

#include "Roles.h"

#include "llvm/ADT/DenseSet.h"

namespace maskpass::verify {

/// Who computes from each node.
class Users {
public:
  explicit Users(const Trace &Graph);

  unsigned count(NodeId Id) const { return Entries[Id].Count; }
  /// The first two; 0 where there are fewer.
  NodeId first(NodeId Id) const { return Entries[Id].First; }
  NodeId second(NodeId Id) const { return Entries[Id].Second; }

private:
  struct Entry {
    NodeId First = 0, Second = 0;
    uint32_t Count = 0;
  };
  std::vector<Entry> Entries;
};

/// Whether the And is linear as it stands: it has a public operand, or it is
/// the OR of disjoint bits.
bool isLinearAnd(const Trace &Graph, const Node &And);

/// Sets the family of each random word, and marks the cross products. Returns
/// whether Assume was needed.
bool classifyRandoms(const Trace &Graph, const Users &Uses, Guess Assume,
                     Roles &Found);

/// Finds the described gadgets. Their wires and outputs get their roles, with
/// the number of the match as their gadget, and labels for their indices.
void markDescribed(const Trace &Graph, const Users &Uses, Roles &Found);
/// Whether one operand of the product comes straight from a refresh, of which
/// the other knows nothing. An SNI product is then PINI.
bool hasRefreshOfItsOwn(const Trace &Graph, const Roles &Found, const Match &M);
inline uint32_t labelOfMatch(uint32_t Number, unsigned Share, unsigned Shares) {
  return (Number + 1) * Shares + Share;
}

/// The nodes that add up the shares of each declassified value.
llvm::DenseSet<NodeId> partialSums(const Trace &Graph);

} // namespace maskpass::verify

#endif
