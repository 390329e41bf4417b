//===- Structure.cpp - Rebuilds the circuit from a run --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file With the roles known, the share indices are forgotten. Each must have
/// computed the same, which leaves one circuit on sharings:
///
///   t0 = a0 ^ (b0 >> 1)     t1 = (b1 >> 1) ^ a1         t = a ^ (b >> 1)
///   c0, c1 from t0 b0, t0 b1, t1 b0, t1 b1 and r        c = product(t, b)
///
/// Had t1 been a1 ^ b1, no sharing would fit both, and the proof would stop.

#include "Structure.h"

using namespace llvm;

namespace maskpass::verify {
namespace {

class CircuitBuilder {
public:
  explicit CircuitBuilder(Structure &S)
      : S(S), Graph(S.Graph), Found(S.Found), Shares(Graph.shares()) {}

  std::optional<Obstacle> run() {
    S.OfNode.resize(Graph.size());
    S.Gates.resize(Found.Gadgets.size());
    for (size_t Input = 0; Input < Graph.Inputs.size(); ++Input)
      Inputs.push_back(S.Linear.fresh(Gate::Input, 0));
    for (Id = 1; Id < Graph.size() && !Stop; ++Id)
      if (Found[Id].Is == Role::Share)
        S.OfNode[Id] = Found[Id].Gadget == None ? linear(Graph[Id]) : output();
    for (const Output &Out : Graph.Outputs)
      checkOutput(Out);
    return Stop;
  }

private:
  using Product = GadgetShape::Product;

  void fail(Status Severity, SiteId At, const Twine &Message,
            ArrayRef<TracedWord> About = {}) {
    if (Stop)
      return;
    // Any failure here has got further than one in finding the roles.
    Stop = {Graph.finding(Severity, Problem::Gadget, At, Message),
            Graph.size() + Id};
    for (const TracedWord Each : About)
      if (Each.node() != 0)
        Stop->Why.Values.push_back(describe(Graph, Found, Each.node()));
  }

  Sharing linear(const Node &N) {
    if (N.Op == NodeOp::Input)
      return Inputs[N.A.Flip];
    const Sharing A = S.sharingOf(N.A), B = S.sharingOf(N.B);
    if (N.Op == NodeOp::Move)
      return S.Linear.move(A, N.B.Flip);
    if (N.Op == NodeOp::And && Graph.isPublic(N.A))
      return S.Linear.mask(B, Graph.value(N.A));
    if (N.Op == NodeOp::And && Graph.isPublic(N.B))
      return S.Linear.mask(A, Graph.value(N.B));
    return S.Linear.bitXor(A, B);
  }

  /// A gadget enters the circuit at its first output. Its operands are checked
  /// at its last, when all their shares have been computed.
  Sharing output() {
    const uint32_t Number = Found[Id].Gadget, Index = Found[Id].Index;
    const FoundGadget &G = Found.Gadgets[Number];
    Structure::Gate &Own = S.Gates[Number];
    const auto [Entry, IsFirst] = Open.try_emplace(Number);
    GadgetShape &Shape = Entry->second;
    if (IsFirst) {
      if (const StringRef Fault = readShape(Graph, Found, G, Shape);
          !Fault.empty()) {
        fail(Status::Undecided, Graph[Id].Site,
             "this gadget has no known shape: " + Fault);
        return {};
      }
      for (const auto &[Half, Share] : Shape.Halves)
        S.Found.Nodes[Half].Index = Share;
      Own.A = S.sharingOf(Shape.Starts[Index].A);
      Own.B = S.sharingOf(Shape.Starts[Index].B);
      Own.Result = S.Linear.fresh(G.Of == Family::Isw    ? Gate::Product
                                  : G.Of == Family::Pini ? Gate::PiniProduct
                                                         : Gate::Refresh,
                                  Graph[Id].Site, Own.A, Own.B);
    }
    const Sharing Result = Own.Result.rotated(-Shape.Frames[Index]);
    if (Id == *max_element(G.Outputs)) {
      checkOperands(G, Own, Shape);
      if (Shares <= MaxExactShares && !Stop && !passesExactCheck(S, G, Shape))
        fail(Status::Flawed, Graph[Id].Site,
             "this gadget does not pass the exact check");
      Open.erase(Number);
    }
    return Result;
  }

  bool isShare(TracedWord W, Sharing Of, unsigned Index) {
    return (Graph.isPublic(W) || Found[W].Index == Index) &&
           S.Linear.equal(S.sharingOf(W), Of);
  }

  /// Puts the operands of P in the order a_I, b_J, if that is what they are.
  bool orient(Product &P, const Structure::Gate &Own, unsigned I, unsigned J) {
    if (isShare(P.A, Own.A, I) && isShare(P.B, Own.B, J))
      return true;
    if (!isShare(P.B, Own.A, I) || !isShare(P.A, Own.B, J))
      return false;
    std::swap(P.A, P.B);
    return true;
  }

  /// Equal linear parts may still differ by a constant.
  bool sameConstants(const Product &Cross, const GadgetShape &Shape, unsigned I,
                     unsigned J) const {
    const auto Same = [&](TracedWord X, TracedWord Y) {
      return Graph.isPublic(X) || Graph.value(X) == Graph.value(Y);
    };
    return Same(Cross.A, Shape.Starts[I].A) && Same(Cross.B, Shape.Starts[J].B);
  }

  bool checkIswPair(GadgetShape::Pair &Pair, const Structure::Gate &Own,
                    const GadgetShape &Shape) {
    const auto Fits = [&] {
      return orient(Pair.Crosses[0], Own, Pair.I, Pair.J) &&
             orient(Pair.Crosses[1], Own, Pair.J, Pair.I) &&
             sameConstants(Pair.Crosses[0], Shape, Pair.I, Pair.J) &&
             sameConstants(Pair.Crosses[1], Shape, Pair.J, Pair.I);
    };
    if (Fits())
      return true;
    std::swap(Pair.I, Pair.J);
    return Fits();
  }

  bool checkPiniPair(const GadgetShape::Pair &Pair, Sharing Gating,
                     Sharing Blinded) {
    return all_of(seq(2u), [&](unsigned Side) {
      const unsigned Own = Side ? Pair.J : Pair.I;
      return isShare(Pair.Crosses[Side].A, Gating, Own) &&
             isShare(Pair.Complements[Side], Gating, Own) &&
             isShare(Pair.Crosses[Side].B, Blinded, Pair.I + Pair.J - Own);
    });
  }

  void checkOperands(const FoundGadget &G, const Structure::Gate &Own,
                     GadgetShape &Shape) {
    for (const auto &[Index, Start] : enumerate(Shape.Starts))
      if (!orient(Start, Own, Index, Index))
        fail(Status::Undecided, Graph[G.Outputs[Index]].Site,
             "share " + Twine(Index) +
                 " of a gadget's operand is not computed as the other shares "
                 "are",
             {Start.A, Start.B});
    for (GadgetShape::Pair &Pair : Shape.Pairs)
      if (G.Of == Family::Isw ? !checkIswPair(Pair, Own, Shape)
                              : !checkPiniPair(Pair, Own.A, Own.B) &&
                                    !checkPiniPair(Pair, Own.B, Own.A))
        fail(Status::Undecided, Graph[Pair.Crosses[0].Id].Site,
             "the cross products of shares " + Twine(Pair.I) + " and " +
                 Twine(Pair.J) + " are not those of the gadget's operands",
             {TracedWord::of(Pair.Crosses[0].Id),
              TracedWord::of(Pair.Crosses[1].Id)});
  }

  void checkOutput(const Output &Out) {
    S.Outputs.push_back(S.sharingOf(Out.Shares[0]));
    for (const TracedWord Share : Out.Shares)
      if (!Stop && !S.Linear.equal(S.sharingOf(Share), S.Outputs.back()))
        fail(Status::Undecided, Out.Site,
             "the shares of " + Graph.nameOf(Out.Where) +
                 " are not all computed in the same way",
             {Out.Shares[0], Share});
  }

  Structure &S;
  const Trace &Graph;
  const Roles &Found;
  const unsigned Shares;
  std::vector<Sharing> Inputs;
  std::map<uint32_t, GadgetShape> Open;
  NodeId Id = 0;
  std::optional<Obstacle> Stop;
};

} // namespace

std::unique_ptr<Structure> recoverStructure(Trace &Graph, Finding &Why) {
  NodeId Furthest = 0;
  for (const Guess Assume : {Guess::Isw, Guess::IswBalanced, Guess::Refresh}) {
    auto Result = std::make_unique<Structure>(Graph);
    bool Guessed = false;
    std::optional<Obstacle> Stop =
        assignRoles(Graph, Assume, Result->Found, Guessed);
    if (!Stop)
      Stop = CircuitBuilder(*Result).run();
    if (!Stop)
      return Result;
    if (Stop->At > Furthest) {
      Furthest = Stop->At;
      Why = std::move(Stop->Why);
    }
    if (!Guessed)
      break;
  }
  return nullptr;
}

} // namespace maskpass::verify
