//===- Structure.cpp - Rebuilds the circuit from a run --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Structure.h"

#include "maskpass/Probing/Checker.h"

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
            ArrayRef<Word> About = {}) {
    if (Stop)
      return;
    // Any failure here has got further than one in finding the roles.
    Stop = {Graph.finding(Severity, Problem::Gadget, At, Message),
            Graph.size() + Id};
    for (const Word Each : About)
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
      if (Shares <= MaxExactShares && !Stop)
        checkExactly(G, Shape);
      Open.erase(Number);
    }
    return Result;
  }

  bool isShare(Word W, Sharing Of, unsigned Index) {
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
    const auto Same = [&](Word X, Word Y) {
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
             {Word::of(Pair.Crosses[0].Id), Word::of(Pair.Crosses[1].Id)});
  }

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
      return Exact.bitAnd(A,
                          Exact.bitXor(Exact.input(1, Ands[Half].second), R));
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

  void checkExactly(const FoundGadget &G, const GadgetShape &Shape) {
    const Gadget Exact = Copier(S, G, Shape).Exact;
    std::string Key(1, char(Shares));
    for (const Wire &W : Exact.Wires)
      Key += {char(W.Code), char(W.A), char(W.B)};
    // The verdict depends on the key alone, so all runs may share it.
    thread_local std::map<std::string, bool> Verdicts;
    const auto [Known, IsNew] = Verdicts.try_emplace(std::move(Key));
    if (IsNew)
      Known->second =
          hasProperty(Exact, Property::Sni) &&
          (G.Of != Family::Pini || hasProperty(Exact, Property::Pini));
    if (!Known->second)
      fail(Status::Flawed, Graph[Id].Site,
           "this gadget does not pass the exact check");
  }

  void checkOutput(const Output &Out) {
    S.Outputs.push_back(S.sharingOf(Out.Shares[0]));
    for (const Word Share : Out.Shares)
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

Finding describeAttack(const Trace &Graph, const Circuit &C, const Attack &A) {
  Finding Result = Graph.finding(
      Status::Flawed, Problem::Composition, C[A.Leak.Product].Origin,
      "the circuit lacks a refresh: probes in " + Twine(A.Products.size()) +
          " of its products reveal bits of this one's operand, at this order "
          "or a higher one");
  for (const WireId Product : ArrayRef(A.Products).take_front(4))
    Result.Values.push_back({"a product", Graph.placeOf(C[Product].Origin)});
  return Result;
}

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

std::vector<Finding> checkComposition(const Structure &Recovered) {
  const Trace &Graph = Recovered.Graph;
  std::vector<WireId> Wires;
  const Circuit C = Recovered.Linear.toCircuit(Recovered.Outputs, Wires);
  std::vector<Finding> Findings;
  if (C.count(Gate::Product) != 0) {
    const CheckResult Checked = check(C);
    if (Checked.Outcome == Verdict::Attack)
      Findings.push_back(describeAttack(Graph, C, Checked.Attacks.front()));
    else if (Checked.Outcome != Verdict::Secure)
      Findings.push_back({Status::Undecided,
                          Problem::Composition,
                          std::nullopt,
                          std::nullopt,
                          "the probing check gave up: " + Checked.Reason,
                          {}});
  }

  std::vector<WireBits> Outputs;
  for (const auto &[Wire, Out] : zip(Wires, Graph.Outputs))
    Outputs.push_back({Wire, Out.Written});
  const std::vector<bool> Stale = staleOutputs(C, Outputs);
  for (const auto &[Index, Out] : enumerate(Graph.Outputs))
    if (Stale[Index])
      Findings.push_back(Graph.finding(
          Status::Flawed, Problem::Composition, Out.Site,
          Graph.nameOf(Out.Where) +
              " is returned without fresh masks, so it is not safe as the next "
              "call's input"));
  return Findings;
}

} // namespace maskpass::verify
