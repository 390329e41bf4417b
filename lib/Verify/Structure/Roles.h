//===- Roles.h - What each node of a run is -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Gadgets are found from the data flow alone, starting at the random
/// words. A node is public, or a share of one index, or a wire inside one
/// gadget. A gadget's sum is finished once it has all its terms.
#ifndef MASKPASS_LIB_VERIFY_STRUCTURE_ROLES_H
#define MASKPASS_LIB_VERIFY_STRUCTURE_ROLES_H

#include "Matcher.h"

namespace maskpass::verify {

enum class Role : uint8_t {
  Public,
  /// A function of one share index of inputs and gadgets' outputs.
  Share,
  /// Node::Passing.
  Passing,
  /// Carried as Meaning::Other.
  Leftover,

  // The wires of gadgets.
  Random,
  /// a_i & b_j.
  Cross,
  /// PINI1's b_j ^ r, and its a_i & (b_j ^ r) or ~a_i & r.
  Blinded,
  Half,
  /// What one random word adds to one share: r ^ a_i b_j and the like.
  Bracket,
  /// An unfinished share of a product, or of a refresh.
  Partial,
  Refreshing,
  /// The sum of some outputs of a refresh, or of all of them.
  Unmasking,
};

enum class Family : uint8_t { Isw, Pini, Refresh, Described };

constexpr uint32_t None = ~0u;

struct NodeRole {
  Role Is = Role::Public;
  Family Of = Family::Refresh;
  /// For a Partial: whether it has its a_i & b_i.
  bool HasDiagonal = false;
  /// No PINI1 half stands in it without the other.
  bool Whole = true;
  /// How many terms it has taken in. A bracket counts twice.
  uint16_t Weight = 0;
  /// The share index of a Share, Refreshing, or Partial with its diagonal. Once
  /// the shape has been read, also of GadgetShape::RowWires.
  uint32_t Index = None;
  /// Into Roles::Gadgets, for wires and finished outputs.
  uint32_t Gadget = None;
  /// A hash of the gadget's random words that it is XORed with.
  uint32_t Masks = 0;

  bool isWire() const { return Is >= Role::Random; }
  /// The index of a share, or of the output that this sum or term goes into.
  uint32_t row() const { return Is == Role::Share || isWire() ? Index : None; }
};

struct FoundGadget {
  Family Of = Family::Refresh;
  /// By share index.
  llvm::SmallVector<NodeId, 4> Outputs;
  /// The sum of its outputs, if it is a declassification.
  NodeId Revealed = 0;
  /// Into Roles::Matches, if it is Described.
  uint32_t Matched = None;
};

struct Roles {
  std::vector<NodeRole> Nodes;
  std::vector<FoundGadget> Gadgets;
  std::vector<Match> Matches;
  /// What follows the segment may still change how it has to be read.
  bool Provisional = false;

  const NodeRole &operator[](NodeId Id) const { return Nodes[Id]; }
  const NodeRole &operator[](TracedWord W) const { return Nodes[W.node()]; }
};

/// A product whose operand happens to be constant looks like a refresh of a
/// masked word, and its two forms look alike. This says what to take it for.
/// A wrong guess can only make the proof fail.
enum class Guess : uint8_t { Isw, IswBalanced, Refresh };

/// Where a proof by structure stopped.
struct Obstacle {
  Finding Why;
  NodeId At = 0;
};

/// Guessed is set if the outcome may depend on Assume.
std::optional<Obstacle> assignRoles(const Trace &Graph, Guess Assume,
                                    Roles &Found, bool &Guessed);

/// Whether a share may be a function of the gadget's outputs.
bool comesFrom(const Trace &Graph, const Roles &Found, TracedWord Share,
               uint32_t Gadget);

/// The node itself, or if it is Passing what it is made of, less public words.
llvm::SmallVector<NodeId, 4> partsOf(const Trace &Graph, NodeId Id);

/// Such as "share 1 of key[0..3]" or "a wire inside a gadget".
Witness describe(const Trace &Graph, const Roles &Found, NodeId Id);

} // namespace maskpass::verify

#endif
