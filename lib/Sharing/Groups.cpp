//===- Groups.cpp - The groups of a block, on shares ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "Expansion.h"

#include "maskpass/Gadgets/Aging.h"
#include "maskpass/Gadgets/Orders.h"

#include "llvm/ADT/STLExtras.h"

#include <map>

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
  void inlineGadget(const Group &S);
  void callGadget(const Group &S);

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

/// A rotation shows the one share that it reads, and their sum is unknown.
static Exposure wireOfRecycle(const Gadget &G, WireId Id) {
  const Wire &Gate = G.Wires[Id];
  return Gate.Code == Wire::RotR ? Exposure::share(G.Wires[Gate.A].B)
                                 : Exposure::opaque();
}

void Expander::inlineGadget(const Group &S) {
  GadgetKind Kind = S.Call.Kind;
  const Neighbours *Searched = nullptr;
  if (W.program().Options.Leakage == Model::Transition) {
    if (Kind == GadgetKind::Isw &&
        Neighbours::of(GadgetKind::IswBalanced, Shares))
      Kind = GadgetKind::IswBalanced;
    Searched = Neighbours::of(Kind, Shares);
  }
  if (!Descriptions.count(Kind))
    Descriptions.emplace(Kind, Searched ? Searched->Description
                                        : describe(Kind, Shares));
  const Gadget &G = Descriptions.at(Kind);
  const ValueId Result = S.result();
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
  auto Recycled = [&](WireId Id) { return wireOfRecycle(G, Id); };
  const Words Outputs = Kind == GadgetKind::Recycle
                            ? W.inlineWires(G, Input, Recycled)
                        : ageOf(Result) ? W.inlineWires(G, Input, Aged)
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

void Expander::callGadget(const Group &S) {
  Words Operands = {W.offset(Arrays, offsetOf(arrayOf(S.result())))};
  for (ValueId V : S.Reads)
    Operands.push_back(W.offset(Arrays, offsetOf(arrayOf(V))));
  const ValueId Call = Public[S.result()] = W.word(Op::Gadget, Operands);
  New[Call].By = S.Call.Kind;
  New[Call].Accumulates = S.Call.Accumulate;
}

void Expander::expandBody(BlockId B) {
  const bool Unroll = Old.Blocks[B].Form == BlockForm::Unrolled;
  for (const Group &S : Plan.Groups[B]) {
    W.Loc = Old[S.What == Group::Gadget ? S.result() : S.Insts[0]].Loc;
    if (S.What == Group::Region)
      expandRegion(*this, S, Unroll);
    else if (S.What == Group::Gadget)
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
