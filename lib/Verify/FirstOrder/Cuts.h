//===- Cuts.h - Gives the result of each product a variable ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A cut is a pair of words that hold products, and whose XOR has no mask
/// in it: the two shares of some result, by whatever gadget. The first becomes
/// a new mask variable, and their XOR a new secret. All else is then linear in
/// the variables, or a short sum of products of linear words.
///
/// A form that grows long gets a variable too. These are all identities: which
/// variables are independent is not said here.
///
/// With a0 = m ^ a, a1 = m, b0 = n ^ b and b1 = n:
///
///   c0 = a0 b0 ^ r                           becomes    p
///   c1 = r ^ a0 b1 ^ a1 b0 ^ a1 b1                      p ^ s, where s is a b
#ifndef MASKPASS_LIB_VERIFY_FIRSTORDER_CUTS_H
#define MASKPASS_LIB_VERIFY_FIRSTORDER_CUTS_H

#include "FirstOrder.h"
#include "Forms.h"

namespace maskpass::verify {

/// A sum of linear words, and of products of two.
struct Terms {
  llvm::SmallVector<TracedWord, 2> Addends;
  llvm::SmallVector<std::array<TracedWord, 2>, 2> Products;
  uint32_t Constant = 0;

  /// Equal terms cancel.
  void add(const Terms &Other, int Rotation = 0);
  llvm::SmallVector<NodeId, 8> nodes() const;
  Quadratic expanded(llvm::function_ref<Affine(TracedWord)> ValueOf) const;
};

struct Cut {
  /// The first is also the number of its variable.
  std::array<NodeId, 2> Shares;
  /// What each of them is made of.
  std::array<Terms, 2> Sums;
  /// A random word that the first share adds whole, and that no other cut is
  /// made of. The cut's variable can take its place.
  NodeId Fresh = 0;
  /// If there is none: an addend of the first share, whose mask it uses up.
  NodeId Pad = 0;
};

class Cuts {
public:
  enum class Kind : uint8_t { Unknown, Linear, Curved };

  /// Past its limits, it leaves nodes Unknown.
  Cuts(const Trace &Graph, Given Start);

  Kind kindOf(NodeId Id) const { return States[Id].Is; }
  /// Whether it has no mask and is a variable of its own, as a public word is.
  bool isGiven(NodeId Id) const { return States[Id].IsGiven; }
  llvm::ArrayRef<Cut> all() const { return Found; }
  /// The cut of which Id is a share, an inner word or the fresh random word.
  const Cut *cutOf(NodeId Id) const {
    return States[Id].Owner == 0 ? nullptr : &Found[States[Id].Owner - 1];
  }

  /// W must not be Unknown.
  Terms termsOf(TracedWord W) const;
  /// The parts of a Linear node. Equal handles mean equal words.
  enum Part : uint8_t { Mask, Secret };
  FormTable::Handle handleOf(NodeId Id, Part Which) const {
    return States[Id].Parts[Which];
  }
  uint32_t entries(Part Which) const { return Tables[Which].Forms.size(); }
  uint32_t constantOf(TracedWord W) const {
    return W.from(States[W.node()].Constant);
  }
  /// Its mask, up to a rotation. Each variable has the number of a node.
  llvm::ArrayRef<Piece> maskOf(NodeId Id) const {
    return Tables[Mask].Forms.entry(handleOf(Id, Mask).entry());
  }
  /// The cut whose fresh random word this is, or null.
  const Cut *cutWithFresh(NodeId Id) const {
    return cutOf(Id) && cutOf(Id)->Fresh == Id ? cutOf(Id) : nullptr;
  }
  /// The form of a Linear XOR, AND or move, given those of its operands.
  Form apply(const Node &N, Form A, Form B) const;

private:
  struct State {
    std::array<FormTable::Handle, 2> Parts;
    uint32_t Constant = 0;
    /// One more than an index into Found.
    uint32_t Owner = 0;
    /// The second share of the last cut that changed it.
    uint32_t StaleAt = 0;
    Kind Is = Kind::Unknown;
    /// How many terms it has.
    uint8_t Size = 0;
    /// It is a variable in a long form, where its uses are not followed.
    bool Hidden = false;
    bool IsGiven = false;
  };
  struct Table {
    FormTable Forms;
    /// By entry, the variables of long forms.
    llvm::DenseMap<uint32_t, VariableId> Names;
  };

  Affine affineOf(TracedWord W) const;
  Quadratic quadraticOf(const Terms &Sum) const;
  FormTable::Handle store(NodeId Id, Part Which, llvm::ArrayRef<Piece> Pieces);
  void setLinear(NodeId Id, const Form &Pieces, uint32_t Constant);
  bool isFreeOfMasks(const Node &N) const;
  uint32_t changeOf(NodeId Id) const { return Graph[Id].Value ^ Twins[Id]; }
  uint32_t twinOf(NodeId Id) const;
  void evaluate(NodeId Id);
  void evaluateOperation(const Node &N, NodeId Id);
  void collect(TracedWord W, Terms &Sum) const;
  bool haveCommonProduct(NodeId A, NodeId B) const;
  void pairUp(NodeId Id);
  bool tryCut(NodeId First, TracedWord Second);
  void own(NodeId Id);
  void reevaluate(NodeId First, NodeId Second);
  void keepFreshOnly();

  const Trace &Graph;
  const Given Start;
  std::vector<State> States;
  /// By node, its value under other masks. Both shares of a secret change
  /// alike.
  std::vector<uint32_t> Twins;
  std::array<Table, 2> Tables;
  std::vector<Cut> Found;
  /// By input, the share that was met first.
  std::vector<NodeId> FirstShares;
  /// Curved sums that have no partner yet, by how their masks change them.
  llvm::DenseMap<uint64_t, llvm::SmallVector<NodeId, 2>> Single;
  NodeId FirstRandom = 0;
  uint64_t Steps = 0;
};

} // namespace maskpass::verify

#endif
