//===- Structure.cpp - Rebuilds the circuit from a run --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file With the roles known, the share indices are forgotten. Each must have
/// computed the same, which leaves one circuit on sharings:
///
///   t0 = a0 ^ (b0 >> 1)     t1 = (b1 >> 1) ^ a1         t = a ^ (b >> 1)
///   c0, c1 from t0 b0, t0 b1, t1 b0, t1 b1 and r        c = product(t, b)
///
/// Had t1 been a1 ^ b1, no sharing would fit both, and t would be lost. A
/// refresh or a PINI1 product takes it all the same. An ISW product does not.

#include "Structure.h"

#include "Randoms.h"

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
    for (const SecretWord Where : Graph.Inputs)
      Inputs.push_back(S.Whole.input(Where));
    for (Id = 1; Id < Graph.size() && !Stop; ++Id)
      if (Found[Id].Is == Role::Share)
        S.OfNode[Id] = Found[Id].Gadget == None            ? linear(Graph[Id])
                       : Found[Id].Of == Family::Described ? describedOutput()
                                                           : output();
    for (const Output &Out : Graph.Outputs)
      S.Outputs.push_back(commonSharing(Out));
    return Stop;
  }

private:
  using Product = GadgetShape::Product;

  void fail(Status Severity, SiteId At, const Twine &Message,
            ArrayRef<TracedWord> About = {}) {
    // Any failure here has got further than one in finding the roles.
    if (!Stop)
      Stop = {finding(Severity, At, Message, About), Graph.size() + Id};
  }
  void lose(SiteId At, const Twine &Message, ArrayRef<TracedWord> About) {
    if (!S.Untracked)
      S.Untracked = finding(Status::Undecided, At, Message, About);
  }
  Finding finding(Status Severity, SiteId At, const Twine &Message,
                  ArrayRef<TracedWord> About) const {
    Finding Result = Graph.finding(Severity, Problem::Gadget, At, Message);
    for (const TracedWord Each : About)
      if (Each.node() != 0)
        Result.Values.push_back(describe(Graph, Found, Each.node()));
    return Result;
  }

  Sharing masked(Sharing A, TracedWord By) {
    A = S.Linear.mask(A, Graph.ones(By));
    if (Graph.isKnown(By))
      return A;
    // Each share index may work in a frame of its own.
    const int Frame = By.rotation();
    return S.Linear
        .unknownMap(Gate::Mask, A.rotated(-Frame),
                    S.Whole.numberOf(Graph, By.rotated(-Frame)))
        .rotated(Frame);
  }

  Sharing linear(const Node &N) {
    if (N.Op == NodeOp::Input)
      return Inputs[N.A.Flip];
    if (N.Op == NodeOp::Carried) {
      const uint32_t Detail = Graph.Carried[N.A.Flip].Means.Detail;
      return Detail == 0 ? S.Linear.mask(Sharing::lost(), N.Support)
                         : S.Linear.ofDetail(Detail);
    }
    const Sharing A = S.sharingOf(N.A), B = S.sharingOf(N.B);
    if (N.Op == NodeOp::Shift && Graph.isPublic(N.B))
      return S.Linear.unknownMap(Gate::Mix, A, S.Whole.numberOf(Graph, N.B));
    if (N.Op == NodeOp::Move)
      return S.Linear.move(A, N.B.Flip);
    if (N.Op == NodeOp::And && Graph.isPublic(N.A))
      return masked(B, N.A);
    if (N.Op == NodeOp::And && Graph.isPublic(N.B))
      return masked(A, N.B);
    if (N.Op == NodeOp::Xor || (N.Op == NodeOp::And && isLinearAnd(Graph, N)))
      return S.Linear.bitXor(A, B);
    return Sharing::lost();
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
      for (const auto &[Wire, Share] : Shape.RowWires)
        S.Found.Nodes[Wire].Index = Share;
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
      if (Shares <= MaxExactShares && !Stop && !S.Untracked)
        checkExactly(Number, copyWires(S, G, Shape));
      Open.erase(Number);
    }
    return Result;
  }

  void checkExactly(uint32_t Number, GadgetWires Wires) {
    if (!Wires.Checked->holds({}))
      fail(Status::Flawed, Graph[Id].Site,
           "this gadget does not pass the exact check");
    S.Gates[Number].Wires = std::move(Wires);
  }

  Sharing describedOutput() {
    const uint32_t Number = Found[Id].Gadget;
    const FoundGadget &G = Found.Gadgets[Number];
    const Match &M = Found.Matches[G.Matched];
    Structure::Gate &Own = S.Gates[Number];
    if (Own.Result.Ref == 0) {
      const auto Earliest =
          min_element(M.Entrances,
                      [](const auto &X, const auto &Y) { return X.At < Y.At; });
      Own.A = S.sharingOf(Earliest->A);
      Own.B = S.sharingOf(Earliest->B);
      // The circuit says more, where it has the operands.
      const bool IsPini =
          M.Of->InCircuit == Gate::Product &&
          (S.Linear.lostBits(Own.A) | S.Linear.lostBits(Own.B)) != 0 &&
          hasRefreshOfItsOwn(Graph, Found, M);
      if (IsPini)
        Isolated.insert(Number);
      Own.Result = S.Linear.fresh(IsPini ? Gate::PiniProduct : M.Of->InCircuit,
                                  Graph[Id].Site, Own.A, Own.B);
      if (M.Of->OnlySni)
        S.Whole.OnlySni.insert(Graph[Id].Site);
    }
    if (Id == *max_element(G.Outputs)) {
      if (!Isolated.count(Number) && !takesSharings(M, Own, false) &&
          !takesSharings(M, Own, true))
        lose(Graph[Id].Site,
             "the terms of this gadget are not those of its operands' shares",
             {});
      else if (Shares <= MaxExactShares && !M.Entrances[0].IsOpaque)
        checkExactly(Number, wiresOf(M));
    }
    const auto Output = find_if(M.Of->Wiring.Outputs, [&](WireId Each) {
      return M.Words[Each].node() == Id;
    });
    return Own.Result.rotated(-M.Words[*Output].rotation());
  }

  bool takesSharings(const Match &M, const Structure::Gate &Own, bool Swapped) {
    const auto IndexOf = [&](unsigned Share) {
      return Found[M.Words[M.Of->Wiring.Outputs[Share]]].Index;
    };
    std::map<std::pair<bool, unsigned>, uint32_t> Values;
    return all_of(M.Entrances, [&](Match::Entrance Each) {
      if (M.Of->InCircuit != Gate::Product)
        return hasIndex(Each.A, IndexOf(Each.I));
      const unsigned I = IndexOf(Swapped ? Each.J : Each.I);
      const unsigned J = IndexOf(Swapped ? Each.I : Each.J);
      if (Each.IsOpaque) {
        const auto Is = [&](TracedWord W, Sharing Of, unsigned Index) {
          return hasIndex(W, Index) &&
                 S.Linear.equalUpToRotation(S.sharingOf(W), Of);
        };
        return (Is(Each.A, Own.A, I) && Is(Each.B, Own.B, J)) ||
               (Is(Each.B, Own.A, I) && Is(Each.A, Own.B, J));
      }
      // Equal linear parts may still differ by a constant.
      const auto IsAsBefore = [&](bool Side, unsigned Index, TracedWord W) {
        return Values.try_emplace({Side, Index}, Graph.value(W))
                   .first->second == Graph.value(W);
      };
      Product P = {Each.A, Each.B, Each.At};
      return orient(P, Own, I, J) && IsAsBefore(false, I, P.A) &&
             IsAsBefore(true, J, P.B);
    });
  }

  bool hasIndex(TracedWord W, unsigned Index) const {
    return Graph.isPublic(W) || Found[W].Index == Index;
  }
  bool isShare(TracedWord W, Sharing Of, unsigned Index) {
    return hasIndex(W, Index) && S.Linear.equal(S.sharingOf(W), Of);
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

  bool checkPiniPair(const GadgetShape::Pair &Pair) const {
    return all_of(seq(2u), [&](unsigned Side) {
      const unsigned Own = Side ? Pair.J : Pair.I;
      return hasIndex(Pair.Crosses[Side].A, Own) &&
             hasIndex(Pair.Crosses[Side].B, Pair.I + Pair.J - Own);
    });
  }

  void checkOperands(const FoundGadget &G, const Structure::Gate &Own,
                     GadgetShape &Shape) {
    const bool IsIsw = G.Of == Family::Isw;
    for (const auto &[Index, Start] : enumerate(Shape.Starts))
      if (IsIsw && !orient(Start, Own, Index, Index))
        lose(Graph[G.Outputs[Index]].Site,
             "share " + Twine(Index) +
                 " of a gadget's operand is not computed as the other shares "
                 "are",
             {Start.A, Start.B});
    // What is declassified must be a value, and no mixture of masks.
    const auto IsTracked = [&](const Product &Start) {
      return S.Linear.lostBits(S.sharingOf(Start.A)) == 0;
    };
    if (G.Revealed != 0 && all_of(Shape.Starts, IsTracked))
      for (const auto &[Index, Start] : enumerate(Shape.Starts))
        if (!isShare(Start.A, Own.A, Index))
          fail(Status::Undecided, Graph[G.Revealed].Site,
               "the shares of a declassified value are not all computed in the "
               "same way",
               {Start.A});
    for (GadgetShape::Pair &Pair : Shape.Pairs) {
      if (IsIsw ? checkIswPair(Pair, Own, Shape) : checkPiniPair(Pair))
        continue;
      lose(Graph[Pair.Crosses[0].Id].Site,
           "the cross products of shares " + Twine(Pair.I) + " and " +
               Twine(Pair.J) + " are not those of the gadget's operands",
           {TracedWord::of(Pair.Crosses[0].Id),
            TracedWord::of(Pair.Crosses[1].Id)});
      if (!IsIsw)
        Stop = {*S.Untracked, Graph.size() + Id};
    }
  }

  /// Of the bits that were written.
  Sharing commonSharing(const Output &Out) {
    const auto Written = [&](TracedWord Share) {
      return S.Linear.mask(S.sharingOf(Share), Out.Written);
    };
    const Sharing First = Written(Out.Shares[0]);
    return all_of(Out.Shares,
                  [&](TracedWord Share) {
                    return S.Linear.equal(Written(Share), First);
                  })
               ? First
               : Sharing::lost();
  }

  Structure &S;
  const Trace &Graph;
  const Roles &Found;
  const unsigned Shares;
  std::vector<Sharing> Inputs;
  std::map<uint32_t, GadgetShape> Open;
  /// The described products that are PINI.
  std::set<uint32_t> Isolated;
  NodeId Id = 0;
  std::optional<Obstacle> Stop;
};

} // namespace

Sharing WholeCircuit::input(SecretWord Where) {
  if (Where.Varying != 0)
    return Sharing::lost();
  const auto [Known, IsNew] = Inputs.try_emplace({Where.Buffer, Where.Offset});
  if (IsNew)
    Known->second = Linear.fresh(Gate::Input, 0);
  return Known->second;
}

uint32_t WholeCircuit::numberOf(const Trace &Graph, TracedWord Public) {
  const Node &N = Graph[Public.node()];
  std::array<uint32_t, 5> Key = {0, Graph.value(Public)};
  if (!Graph.isKnown(Public)) {
    // Only the words that are close to an Unknown are told apart.
    const bool Plain =
        N.Op == NodeOp::Unknown ||
        (N.Op == NodeOp::Move && Graph[N.A.node()].Op == NodeOp::Unknown);
    Key = {1, uint32_t(PublicWords.size())};
    if (Plain)
      Key = {uint32_t(N.Op) + 1, numberOf(Graph, N.A), N.B.Flip,
             uint32_t(Public.rotation()), Public.Flip};
  }
  return PublicWords.try_emplace(Key, PublicWords.size()).first->second;
}

std::unique_ptr<Structure> recoverStructure(const Trace &Graph,
                                            WholeCircuit &Whole, Finding &Why) {
  const uint32_t Before = Whole.Linear.size();
  NodeId Furthest = 0;
  for (const Guess Assume : {Guess::Isw, Guess::IswBalanced, Guess::Refresh}) {
    auto Result = std::make_unique<Structure>(Graph, Whole);
    bool Guessed = false;
    std::optional<Obstacle> Stop =
        assignRoles(Graph, Assume, Result->Found, Guessed);
    if (!Stop)
      Stop = CircuitBuilder(*Result).run();
    // Another guess may do without an ISW product that cannot be followed.
    if (!Stop && Result->Untracked && Guessed)
      Stop = {*Result->Untracked, 2 * Graph.size()};
    if (!Stop)
      return Result;
    Whole.Linear.dropGadgets(Before);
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
