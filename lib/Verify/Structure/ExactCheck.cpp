//===- ExactCheck.cpp - Checks a recovered gadget on its own wires --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Structure.h"

using namespace llvm;

namespace maskpass::verify {
namespace {

/// Copies the wires of a gadget, as the registers hold them, into Exact.
class Copier {
public:
  Copier(const Structure &S, const FoundGadget &G, const GadgetShape &Shape)
      : Exact("recovered", G.Outputs.size(), G.Of == Family::Refresh ? 1 : 2),
        S(S), Multiplies(G.Of != Family::Refresh) {
    for (const auto &[Index, Start] : enumerate(Shape.Starts))
      Ands[Start.Id] = {Index, Index};
    for (const GadgetShape::Pair &Pair : Shape.Pairs) {
      Ands[Pair.Crosses[0].Id] = {Pair.I, Pair.J};
      Ands[Pair.Crosses[1].Id] = {Pair.J, Pair.I};
    }
    for (const NodeId Out : G.Outputs) {
      Share = S.Found[Out].Index;
      Exact.Outputs.push_back(copySum(S.Graph[Out]));
    }
  }

  Gadget Exact;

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
    const WireId A = Exact.input(0, Share);
    if (S.Found[Mask].Is == Role::Random) {
      const WireId R = copy(Mask);
      return Exact.bitAnd(Exact.bitNot(A), R);
    }
    const Node &Sum = S.Graph[Mask];
    const WireId R = copy((S.Found[Sum.A].isWire() ? Sum.A : Sum.B).node());
    return Exact.bitAnd(A, Exact.bitXor(Exact.input(1, Ands[Half].second), R));
  }

  /// NoWire for a constant.
  WireId copy(NodeId Id) {
    const NodeRole &R = S.Found[Id];
    if (R.Is == Role::Random) {
      const auto [Known, IsNew] = Randoms.try_emplace(Id);
      return IsNew ? Known->second = Exact.random() : Known->second;
    }
    if (R.Is == Role::Half)
      return copyHalf(Id);
    if (R.isWire() && S.Graph[Id].Op == NodeOp::Xor)
      return copySum(S.Graph[Id]);
    if (!Multiplies)
      return Exact.input(0, Share);
    if (S.Graph[Id].Op != NodeOp::And)
      return NoWire;
    return Exact.bitAnd(Exact.input(0, Ands[Id].first),
                        Exact.input(1, Ands[Id].second));
  }

  const Structure &S;
  const bool Multiplies;
  unsigned Share = 0;
  SmallDenseMap<NodeId, std::pair<unsigned, unsigned>, 32> Ands;
  SmallDenseMap<NodeId, WireId, 8> Randoms;
};

} // namespace

bool passesExactCheck(const Structure &S, const FoundGadget &G,
                      const GadgetShape &Shape) {
  const Gadget Exact = Copier(S, G, Shape).Exact;
  std::string Key(1, char(S.Graph.shares()));
  for (const Wire &W : Exact.Wires)
    Key += {char(W.Code), char(W.A), char(W.B)};
  // The verdict depends on the key alone, so all runs may share it.
  thread_local std::map<std::string, bool> Verdicts;
  const auto [Known, IsNew] = Verdicts.try_emplace(std::move(Key));
  if (IsNew)
    Known->second =
        hasProperty(Exact, Property::Sni) &&
        (G.Of != Family::Pini || hasProperty(Exact, Property::Pini));
  return Known->second;
}

} // namespace maskpass::verify
