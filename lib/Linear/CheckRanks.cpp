//===- CheckRanks.cpp - Holds a finished program against the rules --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file One walk in reverse post-order. Each block assumes the rule for joins
/// of its parameters, and shows it of its edges, so the rules hold on every
/// path and for any number of passes. Here the second pass would have x under
/// the mask that hides the product:
///
///   b1($x):
///     $y = gate $x, $k, $m     $m was drawn before the loop, and stays live
///     jump b1($y)              refused: $y has the mask of $m

#include "Sharings.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace maskpass::linear {
namespace {

class RankChecker {
public:
  RankChecker(const Function &F, bool IsEntry)
      : F(F), Of(F, IsEntry), Uses(countUses(F)) {}

  std::optional<Note> run() {
    for (const Block &B : F.Blocks) {
      for (ValueId Param : B.Params)
        Of.enter(Param);
      Outputs = {};
      Refreshes.clear();
      for (ValueId V : B.Insts)
        if (const char *Flaw = check(V))
          return Note{F[V].Loc, Flaw};
      for (const Edge &E : B.Edges)
        if (std::optional<Note> Flaw = checkEdge(E))
          return Flaw;
    }
    return std::nullopt;
  }

private:
  const char *check(ValueId V) {
    const Inst &I = F[V];
    if (F.isProduct(V) || isOneOf<Op::Field, Op::Toffoli, Op::Recycle>(I.Code))
      return "this product is not a gate";
    if (isUnknownMap(F, I) &&
        !all_of(I.Args, [&](ValueId Arg) { return Of.isPlain(Arg); }))
      return "a public variable decides which masks are left here, so the "
             "operands need a refresh";
    Of.define(V);
    if (I.Code == Op::Refresh)
      Refreshes.push_back(V);
    if (I.Code == Op::Gate)
      return checkGate(Of[I.Args[0]], Of[I.Args[1]], Of[I.Args[2]]);
    if (storesSecret(F, I))
      return checkStore(V);
    return isHarmless(Of[V]) ? nullptr : "the masks cancel in this word";
  }

  static const char *checkGate(const Form &A, const Form &B, const Form &C) {
    Span All{&A};
    const Span Second{&B};
    if (!All.unmasked().isNothing() || !Second.unmasked().isNothing())
      return "an operand of this gate relies on a caller's masks";
    if (All.add(B) != Second.rank())
      return "the operands of this gate have related masks";
    if (All.add(C) != WordBits)
      return "the mask of this gate's target does not hide the product";
    return nullptr;
  }

  const char *checkStore(ValueId V) {
    const Inst &I = F[V];
    const ValueId Stored = I.Args[0];
    if (I.Mem.Output ? Uses[Stored] == 1 && is_contained(Refreshes, Stored)
                     : Of.isPlain(Stored))
      return nullptr;
    if (!Of.isFinalStore(V))
      return "this store needs a refresh of its own";
    if (!Outputs.addIfIndependent(Of[Stored], 8 * I.Mem.Bytes))
      return "the outputs do not have full rank over this call's random words";
    return nullptr;
  }

  std::optional<Note> checkEdge(const Edge &E) {
    if (!Of.jointWords(E.To))
      return std::nullopt;
    WideSpan Masks;
    for (ValueId V : Of.liveInto(E.To))
      Masks.add(Of[V]);
    for (auto [Arg, Param] : zip_equal(E.Args, F.Blocks[E.To].Params))
      if (!Of.isPlain(Param) && !Masks.addIfIndependent(Of[Arg]))
        return Note{F[Arg].Loc, "this value reaches a join or a loop's head "
                                "without a mask of its own"};
    return std::nullopt;
  }

  const Function &F;
  Sharings Of;
  const std::vector<unsigned> Uses;
  // Of the current block.
  WideSpan Outputs;
  std::vector<ValueId> Refreshes;
};

} // namespace

std::optional<Note> checkRanks(const Program &P) {
  for (auto [Index, F] : enumerate(P.Functions))
    if (std::optional<Note> Flaw = RankChecker(F, Index == 0).run())
      return Flaw;
  return std::nullopt;
}

} // namespace maskpass::linear
