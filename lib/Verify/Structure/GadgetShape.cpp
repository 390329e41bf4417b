//===- GadgetShape.cpp - Checks how a gadget's wires are connected --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "GadgetShape.h"

#include "maskpass/Gadgets/Gadget.h"

#include "llvm/ADT/MapVector.h"

using namespace llvm;

namespace maskpass::verify {
namespace {

/// What one random word brings to one share, in that share's own frame.
struct Arm {
  unsigned Share = 0;
  int Rotation = 0;
  SmallVector<GadgetShape::Product, 2> Crosses;
  /// In PINI1, the share that is ANDed with the bare random word.
  std::optional<TracedWord> Complement;
};

/// Whether they were computed alike, as a shifted operand is at each use.
bool isSameWord(const Trace &Graph, TracedWord X, TracedWord Y,
                unsigned Depth = 8) {
  if (X == Y)
    return true;
  if (Graph.isKnown(X) && Graph.isKnown(Y))
    return Graph.value(X) == Graph.value(Y);
  const Node &M = Graph[X.node()], &N = Graph[Y.node()];
  return Depth != 0 && M.Op == N.Op && X.Flip == Y.Flip &&
         X.rotation() == Y.rotation() &&
         is_contained({NodeOp::Unknown, NodeOp::Input, NodeOp::Xor, NodeOp::And,
                       NodeOp::Move},
                      M.Op) &&
         isSameWord(Graph, M.A, N.A, Depth - 1) &&
         isSameWord(Graph, M.B, N.B, Depth - 1);
}

class ShapeReader {
public:
  ShapeReader(const Trace &Graph, const Roles &Found, const FoundGadget &G,
              GadgetShape &Shape)
      : Graph(Graph), Found(Found), G(G), Shape(Shape), Shares(Graph.shares()),
        Order(Shares) {}

  StringRef read() {
    Shape.Starts.assign(Shares, {});
    for (Share = 0; Share < Shares; ++Share)
      readSum(TracedWord::of(G.Outputs[Share]));
    if (!Fault.empty())
      return Fault;
    if (any_of(Arms, [](const auto &Each) { return Each.second.size() != 2; }))
      return "a random word does not go to exactly two shares";
    if (!alignFrames())
      return "a random word is rotated differently in two shares";
    if (G.Of != Family::Refresh)
      return readPairs();
    if (!isKnownRefresh())
      return "its random words do not join the shares as a proved refresh does";
    return G.Revealed == 0 || sumsInOrder()
               ? ""
               : "its outputs are not summed one by one";
  }

private:
  static TracedWord inside(TracedWord Operand, TracedWord Outer) {
    return Operand.rotated(Outer.rotation());
  }
  GadgetShape::Product productAt(TracedWord W) const {
    const Node &N = Graph[W.node()];
    return {inside(N.A, W), inside(N.B, W), W.node()};
  }

  /// The two halves of PINI1 come one after the other, and make one arm.
  Arm &armOf(TracedWord Random) {
    if (Found[Random].Of != G.Of)
      Fault = "it mixes the steps of different gadgets";
    SmallVector<Arm, 2> &Both = Arms[Random.node()];
    if (G.Of != Family::Pini || Both.empty() || Both.back().Share != Share) {
      Both.push_back({Share, Random.rotation(), {}, std::nullopt});
      Order[Share].push_back(Random.node());
    }
    if (Both.back().Rotation != Random.rotation())
      Fault = "a random word is rotated between its uses";
    return Both.back();
  }

  void readHalf(TracedWord Half) {
    Shape.RowWires.emplace_back(Half.node(), Share);
    GadgetShape::Product P = productAt(Half);
    if (Found[P.A].isWire())
      std::swap(P.A, P.B);
    if (Found[P.B].Is == Role::Random) {
      if (std::exchange(armOf(P.B).Complement, P.A))
        Fault = "a random word is ANDed twice with one share";
      return;
    }
    GadgetShape::Product Blinded = productAt(P.B);
    if (Found[Blinded.A].Is == Role::Random)
      std::swap(Blinded.A, Blinded.B);
    armOf(Blinded.B).Crosses.push_back({P.A, Blinded.A, P.Id});
  }

  void readTerm(TracedWord Term) {
    SmallVector<GadgetShape::Product, 2> Crosses;
    while (Found[Term].Is == Role::Bracket) {
      auto [Rest, Last, Id] = productAt(Term);
      if (Found[Rest].Is == Role::Cross)
        std::swap(Rest, Last);
      if (Found[Last].Is == Role::Cross)
        Crosses.push_back(productAt(Last));
      else
        readTerm(Last);
      Term = Rest;
    }
    if (Found[Term].Is == Role::Half)
      readHalf(Term);
    else
      armOf(Term).Crosses.append(Crosses);
  }

  /// Meets the terms from last to first.
  void readSum(TracedWord Output) {
    SmallVector<TracedWord, 8> Open = {Output};
    while (!Open.empty()) {
      const TracedWord W = Open.pop_back_val();
      const Role Is = Found[W].Is;
      const NodeOp Op = Graph[W.node()].Op;
      if (Shares > 2 && (Is == Role::Partial || Is == Role::Bracket))
        Shape.RowWires.emplace_back(W.node(), Share);
      if (W == Output || (Op == NodeOp::Xor &&
                          (Is == Role::Partial || Is == Role::Refreshing))) {
        auto [Sum, Term, Id] = productAt(W);
        if (Found[Term].Is == Role::Refreshing)
          std::swap(Sum, Term);
        Open.append({Sum, Term});
      } else if (Found[W].isWire() && Is != Role::Partial) {
        readTerm(W);
      } else if (G.Of == Family::Refresh) {
        Shape.Starts[Share] = {W, {}, W.node()};
      } else if (Op == NodeOp::And) {
        if (std::exchange(Shape.Starts[Share], productAt(W)).Id != 0)
          Fault = "a share has two diagonal products";
      }
    }
  }

  /// A share may be computed rotated. The random words tell by how much.
  bool alignFrames() {
    SmallVector<std::optional<int>, 4> Frames(Shares);
    Frames[0] = 0;
    SmallVector<unsigned, 4> Open = {0};
    while (!Open.empty()) {
      const unsigned From = Open.pop_back_val();
      for (const NodeId Random : Order[From]) {
        const auto &Both = Arms[Random];
        const Arm &Here = Both[Both[0].Share != From];
        const Arm &There = Both[Both[0].Share == From];
        const int Frame = (*Frames[From] + Here.Rotation - There.Rotation) & 31;
        if (!Frames[There.Share])
          Open.push_back(There.Share);
        else if (Frames[There.Share] != Frame)
          return false;
        Frames[There.Share] = Frame;
      }
    }
    for (Share = 0; Share < Shares; ++Share) {
      if (!Frames[Share])
        return false;
      Shape.Frames.push_back(*Frames[Share]);
      Shape.Starts[Share] = aligned(Shape.Starts[Share], Share);
    }
    return true;
  }

  GadgetShape::Product aligned(GadgetShape::Product P, unsigned In) const {
    return {P.A.rotated(Shape.Frames[In]), P.B.rotated(Shape.Frames[In]), P.Id};
  }

  /// The shares that Of is joined with, in the order of its random words.
  SmallVector<unsigned, 8> partners(unsigned Of) {
    SmallVector<unsigned, 8> Result;
    for (const NodeId Random : reverse(Order[Of]))
      Result.push_back(Arms[Random][0].Share + Arms[Random][1].Share - Of);
    return Result;
  }

  bool joinsEachPairOnce() {
    for (Share = 0; Share < Shares; ++Share) {
      SmallVector<unsigned, 8> All = partners(Share);
      All.push_back(Share);
      sort(All);
      if (!equal(All, seq(Shares)))
        return false;
    }
    return true;
  }

  bool isKnownRefresh() {
    // Each share takes one term: r, s and r ^ s.
    if (Shares == 3)
      return Arms.size() == 2 && all_of(Arms, [](const auto &Each) {
               return Each.second[0].Share != Each.second[1].Share;
             });
    if (Shares <= 4)
      return joinsEachPairOnce();
    SmallVector<unsigned, 8> Left;
    for (const auto &Randoms : Order)
      Left.push_back(Randoms.size());
    const std::vector<RefreshStep> Steps = refreshSteps(Shares);
    for (const RefreshStep Step : Steps) {
      if (Left[Step.I] == 0 || Left[Step.J] == 0)
        return false;
      --Left[Step.I];
      --Left[Step.J];
      if (Order[Step.I][Left[Step.I]] != Order[Step.J][Left[Step.J]])
        return false;
    }
    return Steps.size() == Arms.size();
  }

  /// Up to four shares, the refresh treats them all alike.
  bool sumsInOrder() const {
    TracedWord Sum = TracedWord::of(G.Revealed);
    SmallVector<TracedWord, 4> Terms;
    while (Found[Sum].Is == Role::Unmasking) {
      auto [Rest, Last, Id] = productAt(Sum);
      if (Found[Last].Is != Role::Share ||
          (Found[Rest].Is == Role::Share &&
           Found[Rest].Index > Found[Last].Index))
        std::swap(Rest, Last);
      if (Found[Last].Is != Role::Share)
        return false;
      Terms.push_back(Last);
      Sum = Rest;
    }
    if (!Graph.isPublic(Sum))
      Terms.push_back(Sum);
    const auto Frame = [&](TracedWord W) {
      return (W.rotation() - Shape.Frames[Found[W].Index]) & 31;
    };
    return all_of(enumerate(reverse(Terms)), [&](const auto &Each) {
      return is_contained(G.Outputs, Each.value().node()) &&
             Frame(Each.value()) == Frame(Terms[0]) &&
             (Shares <= 4 || Found[Each.value()].Index == Each.index());
    });
  }

  /// Whether ~a & r and a & (b ^ r) are of the same a.
  bool halvesMatch(const Arm &Each) const {
    if (Each.Crosses.size() != 1 || !Each.Complement)
      return false;
    return isSameWord(Graph, Each.Crosses[0].A, Each.Complement->flipped());
  }

  StringRef readPairs() {
    if (!joinsEachPairOnce())
      return "it does not have one random word for each pair of shares";
    for (const auto &[Random, Both] : Arms) {
      GadgetShape::Pair Pair{Both[0].Share, Both[1].Share, {}, {}};
      for (const Arm &Each : Both) {
        if (G.Of == Family::Pini && !halvesMatch(Each))
          return "the two halves of a PINI1 term do not match";
        for (const GadgetShape::Product &Cross : Each.Crosses)
          Pair.Crosses.push_back(aligned(Cross, Each.Share));
        if (Each.Complement)
          Pair.Complements.push_back(
              Each.Complement->rotated(Shape.Frames[Each.Share]));
      }
      if (Pair.Crosses.size() != 2)
        return "a pair of shares does not have two cross products";
      Shape.Pairs.push_back(std::move(Pair));
    }
    return "";
  }

  const Trace &Graph;
  const Roles &Found;
  const FoundGadget &G;
  GadgetShape &Shape;
  const unsigned Shares;
  unsigned Share = 0;
  SmallMapVector<NodeId, SmallVector<Arm, 2>, 8> Arms;
  /// By share index, its random words from last to first.
  SmallVector<SmallVector<NodeId, 4>, 4> Order;
  StringRef Fault;
};

} // namespace

StringRef readShape(const Trace &Graph, const Roles &Found,
                    const FoundGadget &G, GadgetShape &Shape) {
  return ShapeReader(Graph, Found, G, Shape).read();
}

} // namespace maskpass::verify
