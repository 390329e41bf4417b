//===- InPlace.cpp - The pass update-in-place -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Where b is set, a ^ (~b & c) is still a. So a product with b can read
/// the updated word, and the old one need not stay in a register. Chi on three
/// words then needs no copy at all:
///
///   x = a ^ (~b & c)           x = a ^ (~b & c)
///   y = b ^ (~c & a)    -->    y = b ^ (~c & x)
///   z = c ^ (~a & b)           z = c ^ (~x & y)
///
/// Only linear masks gain. ISW's results would depend on each other, and some
/// would need a refresh on their way out.

#include "maskpass/Legalize/Legalize.h"

#include "maskpass/Program/Builder.h"
#include "maskpass/Schemes/Scheme.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/Statistic.h"

#define DEBUG_TYPE "update-in-place"

STATISTIC(NumUpdated, "Operands that are read after their update");

using namespace llvm;

namespace maskpass {
namespace {

class InPlace : public Rewriter {
public:
  using Rewriter::Rewriter;

private:
  /// A value, and whether it is inverted.
  using Literal = std::pair<ValueId, unsigned>;

  Literal literalOf(ValueId V) const {
    return New[V].Code == Op::Not ? Literal{New[V].Args[0], 1} : Literal{V, 0};
  }

  void rewriteBlock(const Block &From) override {
    Updates.clear();
    Rewriter::rewriteBlock(From);
  }

  void noteUpdate(ValueId Sum) {
    for (unsigned Side : {0, 1}) {
      const ValueId Product = New[Sum].Args[Side];
      if (!New.isProduct(Product))
        continue;
      const auto [Word, Inverted] = literalOf(New[Sum].Args[!Side]);
      for (ValueId Factor : New[Product].Args) {
        Literal Where = literalOf(Factor);
        Where.second ^= 1;
        Updates[{Word, Where}] = {Sum, Inverted};
      }
    }
  }

  /// The latest value that equals Word wherever Where is set.
  ValueId latest(ValueId Word, ValueId Where) {
    const auto [Plain, Inverted] = literalOf(Word);
    const auto Found = Updates.find({Plain, literalOf(Where)});
    if (Found == Updates.end())
      return Word;
    ++NumUpdated;
    const auto [Sum, SumInverted] = Found->second;
    return Inverted != SumInverted ? B.bitNot(Sum) : Sum;
  }

  ValueId rewrite(ValueId V) override {
    if (Old.isProduct(V)) {
      const ValueId Second = mapped(Old[V].Args[1]);
      const ValueId First = latest(mapped(Old[V].Args[0]), Second);
      return B.bitAnd(First, latest(Second, First));
    }
    const ValueId Copy = copy(V);
    if (Old[V].Code == Op::Xor && New[Copy].Code == Op::Xor)
      noteUpdate(Copy);
    return Copy;
  }

  /// For a word and a literal, what equals the word where the literal is set.
  DenseMap<std::pair<ValueId, Literal>, Literal> Updates;
};

} // namespace

Error updateInPlace(Program &P) {
  if (schemeOf(P.Options).hasLinearMasks())
    for (Function &F : P.Functions)
      InPlace(P, F).run();
  return Error::success();
}

} // namespace maskpass
