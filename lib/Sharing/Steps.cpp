//===- Steps.cpp - The steps of a block, on shares ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "Expansion.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace maskpass {
namespace {

class Expander : public Expansion {
public:
  using Expansion::Expansion;
  Exposure exposureOf(ValueId V, unsigned Index) const override;

private:
  void expandBody(BlockId B) override;
  const Age *ageOf(ValueId V) const;
  Words recycle(const Words &Dead);
  void inlineGadget(const Step &S);
  void callGadget(const Step &S);

  std::map<GadgetKind, Gadget> Descriptions;
};

/// Ages matter only to transitions.
const Age *Expander::ageOf(ValueId V) const {
  const std::optional<Age> &When = Old[V].When;
  const bool Matters = W.program().Options.Leakage == Model::Transition;
  return Matters && When ? &*When : nullptr;
}

Exposure Expander::exposureOf(ValueId V, unsigned Index) const {
  if (const Age *When = ageOf(V))
    return Exposure::aged(Exposure::Whole, Index, *When);
  return Exposure::share(Index);
}

/// On three shares the masks are rotated apart first, as ascon-c does: their
/// plain sum and the old share 0 would give the dead secret.
Words Expander::recycle(const Words &Dead) {
  if (Shares == 2)
    return {Dead[1], Dead[1]};
  const ValueId One =
      W.word(Op::RotR, {Dead[1], W.constant(7)}, Exposure::share(1));
  const ValueId Two =
      W.word(Op::RotR, {Dead[2], W.constant(13)}, Exposure::share(2));
  return {W.word(Op::Xor, {One, Two}, Exposure::opaque()), One, Two};
}

void Expander::inlineGadget(const Step &S) {
  const GadgetKind Kind = S.Call.Kind;
  if (Kind == GadgetKind::Recycle) {
    Words Zero = recycle(Unrolled.at(S.Reads[0]));
    Unrolled[S.Insts[0]] = std::move(Zero);
    return;
  }
  if (!Descriptions.count(Kind))
    Descriptions.emplace(Kind, describe(Kind, Shares));
  const Gadget &G = Descriptions.at(Kind);
  const ValueId Result = S.Insts[0];
  auto Input = [&](unsigned Operand, unsigned Index) {
    const ValueId V = S.Reads[Operand];
    if (auto Found = Unrolled.find(V); Found != Unrolled.end())
      return Found->second[Index];
    return W.loadWord(Arrays, offsetOf(arrayOf(V)) + 4 * Index,
                      accessTo(arrayOf(V)), Exposure::share(Index));
  };
  auto Aged = [&](WireId Id) {
    if (auto Output = find(G.Outputs, Id); Output != G.Outputs.end())
      return exposureOf(Result, Output - G.Outputs.begin());
    return Kind == GadgetKind::Toffoli ? wireOfToffoli(G, Id, *ageOf(Result))
                                       : Exposure::opaque();
  };
  const Words Outputs = ageOf(Result) ? W.inlineWires(G, Input, Aged)
                                      : W.inlineGadget(G, Kind, Input);
  if (!Old[Result].isSecret()) {
    Public[Result] = Outputs[0];
    return;
  }
  Unrolled[Result] = Outputs;
  if (const uint32_t Array = arrayOf(Result); Array != NoArray)
    for (auto [Index, Share] : enumerate(Outputs))
      W.storeWord(Share, Arrays, offsetOf(Array) + 4 * Index, accessTo(Array),
                  Exposure::share(Index));
}

void Expander::callGadget(const Step &S) {
  Words Operands;
  for (ValueId V : concat<const ValueId>(S.Insts, S.Reads))
    Operands.push_back(W.offset(Arrays, offsetOf(arrayOf(V))));
  const ValueId Call = Public[S.Insts[0]] = W.word(Op::Gadget, Operands);
  New[Call].By = S.Call.Kind;
  New[Call].Accumulates = S.Call.Accumulate;
}

void Expander::expandBody(BlockId B) {
  const bool Unroll = Plan.Blocks[B].Unrolled;
  for (const Step &S : Plan.Blocks[B].Steps) {
    W.Loc = Old[S.Insts[0]].Loc;
    if (S.What == Step::Region)
      expandRegion(*this, S, Unroll);
    else if (S.What == Step::Gadget)
      Unroll ? inlineGadget(S) : callGadget(S);
    else
      for (ValueId V : S.Insts)
        copyPublic(V);
  }
}

} // namespace

Function expand(Program &P, const Function &F, const FunctionPlan &Plan,
                uint32_t FirstRegion) {
  return Expander(P, F, Plan, FirstRegion).run();
}

} // namespace maskpass
