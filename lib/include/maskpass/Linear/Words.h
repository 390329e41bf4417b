//===- Words.h - Which words under linear masks may meet ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A probe on a transition sees two words. The rule for one word then
/// applies to both together, and within a gate:
///
///   a product       stands for its two operands.
///   a partial sum   drops out if the target's mask has rank 32 beside all the
///                   other masks, its own operands' included. It may also meet
///                   the sum just before or after it.
#ifndef MASKPASS_LINEAR_WORDS_H
#define MASKPASS_LINEAR_WORDS_H

#include "maskpass/Linear/Form.h"

#include "llvm/ADT/DenseMap.h"

namespace maskpass::linear {

/// The words of a function of the shared level, which checkRanks() has passed.
class Words {
public:
  explicit Words(const Function &F);

  /// For words that are no longer named: a function of share 0 of plain values,
  /// and a function of masks.
  ValueId anyPlainZero() const { return Nodes.size() - 2; }
  ValueId anyMask() const { return Nodes.size() - 1; }

  /// Both must be live at once, or belong to one run of a block.
  bool mayMeet(ValueId A, ValueId B);

private:
  struct Node {
    enum Kind : uint8_t { Unknown, SomeMask, Affine, PartialSum };
    Kind What = Unknown;
    /// It is a function of masks alone.
    bool OnlyMasks = false;
    /// The words that it is a function of, apart from a gate's Target.
    llvm::SmallVector<ValueId, 4> Atoms;
    ValueId Target = NoValue;
    /// In a gate, the sum that it adds a product to.
    ValueId Previous = NoValue;
  };

  void enter(const Function &F, ValueId Param, ValueId FirstArgument);
  void define(const Function &F, ValueId V);
  void definePlain(const Function &F, ValueId V);
  void defineProduct(const Inst &I, Node &Own) const;
  void defineSum(const Function &F, ValueId V, ValueId Before, ValueId Product);
  void setForm(ValueId V, Form Is);
  bool judge(const Node &A, const Node &B) const;
  bool dropsOut(const Node &Sum, const Node &Other) const;

  Variables New;
  std::vector<Form> Forms;
  std::vector<Node> Nodes;
  llvm::DenseMap<std::pair<ValueId, ValueId>, bool> Answers;
};

} // namespace maskpass::linear

#endif
