//===- ExactCheck.cpp - Checks a recovered gadget on its own wires --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ExactCheck.h"

#include "Structure.h"

#include "llvm/ADT/SetOperations.h"

using namespace llvm;

namespace maskpass::verify {
namespace {

/// Copies the wires of a gadget, as the registers hold them, into Exact.
class Copier {
public:
  Copier(const Structure &S, const FoundGadget &G, const GadgetShape &Shape)
      : Exact("recovered", G.Outputs.size(), G.Of == Family::Refresh ? 1 : 2),
        S(S), Multiplies(G.Of != Family::Refresh) {
    const auto Note = [&](const GadgetShape::Product &P, unsigned I,
                          unsigned J) {
      Ands[P.Id] = {I, J};
      // Only an ISW product has them in order.
      if (G.Of == Family::Isw) {
        input(P.A, 0, I);
        input(P.B, 1, J);
      }
    };
    for (const auto &[Index, Start] : enumerate(Shape.Starts))
      Note(Start, Index, Index);
    for (const GadgetShape::Pair &Pair : Shape.Pairs) {
      Note(Pair.Crosses[0], Pair.I, Pair.J);
      Note(Pair.Crosses[1], Pair.J, Pair.I);
    }
    for (const NodeId Out : G.Outputs) {
      Share = S.Found[Out].Index;
      Exact.Outputs.push_back(OfNode[Out] = copySum(S.Graph[Out]));
    }
  }

  Gadget Exact;
  DenseMap<NodeId, WireId> OfNode;
  SmallVector<std::pair<NodeId, WireId>, 8> Inputs;

private:
  WireId copySum(const Node &N) {
    // A fixed order of the operands makes equal gadgets look equal.
    const bool Swapped = S.Found[N.A].Is > S.Found[N.B].Is;
    const WireId A = copy((Swapped ? N.B : N.A).node());
    const WireId B = copy((Swapped ? N.A : N.B).node());
    return A == NoWire ? B : B == NoWire ? A : Exact.bitXor(A, B);
  }

  WireId copyHalf(NodeId Half) {
    const Node &N = S.Graph[Half];
    const NodeId Mask = (S.Found[N.A].isWire() ? N.A : N.B).node();
    const WireId A = input(S.Found[N.A].isWire() ? N.B : N.A, 0, Share);
    if (S.Found[Mask].Is == Role::Random) {
      const WireId R = copy(Mask);
      return Exact.bitAnd(Exact.bitNot(A), R);
    }
    const Node &Sum = S.Graph[Mask];
    const bool RandomFirst = S.Found[Sum.A].isWire();
    const WireId R = copy((RandomFirst ? Sum.A : Sum.B).node());
    const WireId B = input(RandomFirst ? Sum.B : Sum.A, 1, Ands[Half].second);
    return Exact.bitAnd(A, OfNode[Mask] = Exact.bitXor(B, R));
  }

  WireId input(TracedWord W, unsigned Operand, unsigned Index) {
    const std::pair Pair(W.node(), Exact.input(Operand, Index));
    if (!is_contained(Inputs, Pair))
      Inputs.push_back(Pair);
    return Pair.second;
  }

  /// NoWire for a constant.
  WireId copy(NodeId Id) {
    if (OfNode.contains(Id))
      return OfNode[Id];
    const WireId Copy = copyAnew(Id);
    if (Copy != NoWire && Exact.Wires[Copy].Code != Wire::Input)
      OfNode[Id] = Copy;
    return Copy;
  }

  WireId copyAnew(NodeId Id) {
    const NodeRole &R = S.Found[Id];
    if (R.Is == Role::Random)
      return Exact.random();
    if (R.Is == Role::Half)
      return copyHalf(Id);
    if (R.isWire() && S.Graph[Id].Op == NodeOp::Xor)
      return copySum(S.Graph[Id]);
    if (!Multiplies)
      return input(TracedWord::of(Id), 0, Share);
    if (S.Graph[Id].Op != NodeOp::And)
      return NoWire;
    return Exact.bitAnd(Exact.input(0, Ands[Id].first),
                        Exact.input(1, Ands[Id].second));
  }

  const Structure &S;
  const bool Multiplies;
  unsigned Share = 0;
  SmallDenseMap<NodeId, std::pair<unsigned, unsigned>, 32> Ands;
};

} // namespace

CheckedWiring &CheckedWiring::of(const Gadget &G, ArrayRef<WideProbe> Rows) {
  std::string Key(1, char(G.Shares));
  for (const Wire &W : G.Wires)
    Key += {char(W.Code), char(W.A), char(W.B)};
  thread_local std::map<std::pair<std::string, std::vector<WideProbe>>,
                        CheckedWiring>
      All;
  return All.try_emplace({std::move(Key), Rows}, G, Rows).first->second;
}

CheckedWiring::CheckedWiring(Gadget Wiring, ArrayRef<WideProbe> Rows)
    : G(std::move(Wiring)), Passed(Rows.begin(), Rows.end()) {
  for (const WideProbe &Each : singleProbes(G))
    Passed.insert(Each);
  Always = Passed;
  HoldsAlone = tryWith(Always, {});
}

bool CheckedWiring::tryWith(const std::set<WideProbe> &New,
                            const std::set<WideProbe> &Old) const {
  std::vector<WideProbe> All(New.begin(), New.end());
  append_range(All, Old);
  return all_of(G.Claims, [&](Property Claim) {
    return hasProperty(G, Claim, All, New.size());
  });
}

bool CheckedWiring::holds(const std::set<WideProbe> &Transitions) {
  const std::set<WideProbe> New = set_difference(Transitions, Passed);
  if (New.empty() || !HoldsAlone)
    return HoldsAlone;
  if (const auto Known = Others.find(Transitions); Known != Others.end())
    return Known->second;
  if (!tryWith(New, Passed))
    return Others[Transitions] = tryWith(Transitions, Always);
  set_union(Passed, New);
  return true;
}

GadgetWires copyWires(const Structure &S, const FoundGadget &G,
                      const GadgetShape &Shape) {
  Copier Copied(S, G, Shape);
  Gadget &Exact = Copied.Exact;
  Exact.Claims = {Property::Sni};
  if (G.Of == Family::Pini)
    Exact.Claims.push_back(Property::Pini);
  GadgetWires Result = {nullptr, std::move(Copied.OfNode), Exact.Outputs,
                        std::move(Copied.Inputs)};

  std::vector<WideProbe> Rows;
  if (Exact.Shares > 2 && S.Graph.Asked.Leakage == Model::Transition) {
    for (const unsigned Share : seq(Exact.Shares))
      Rows.push_back({{}, uint8_t(1 << Share)});
    for (const auto &[Id, Copy] : Result.OfNode)
      if (const uint32_t Row = S.Found[Id].row(); Row < Exact.Shares)
        Rows[Row].Wires.push_back(Copy);
    for (WideProbe &Row : Rows)
      sort(Row.Wires);
  }
  Result.Checked = &CheckedWiring::of(Exact, Rows);
  return Result;
}

GadgetWires wiresOf(const Match &M) {
  GadgetWires Result;
  Result.Checked = &CheckedWiring::of(M.Of->Wiring, {});
  for (const auto &[Id, Word] : enumerate(M.Words))
    if (Word.node() != 0)
      Result.OfNode[Word.node()] = Id;
  return Result;
}

} // namespace maskpass::verify
