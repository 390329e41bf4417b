//===- Roles.cpp - What each node of a run is -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file One pass gives each node a role from those of its operands. For ISW's
/// product on two shares, after Randoms.cpp has marked the cross products:
///
///   node                role       index    weight
///   a0, b0              Share      0
///   a1, b1              Share      1
///   r                   Random              2
///   n1 = a0 & b0        Share      0
///   c0 = n1 ^ r         Share      0        2    finished
///   n2 = a0 & b1        Cross
///   n3 = r ^ n2         Bracket             2
///   n4 = a1 & b0        Cross
///   n5 = n3 ^ n4        Bracket             2
///   n6 = a1 & b1        Share      1
///   c1 = n6 ^ n5        Share      1        2    finished
///
/// A share of a product is finished when it has its diagonal, a_i & b_i, and a
/// weight of 2 for each other share. A random word or a bracket weighs 2, and
/// each half of PINI1 weighs 1. Wires that meet in a sum are of one gadget, so
/// r puts c0 and c1 together.
///
/// This is only a labelling. GadgetShape.cpp and Structure.cpp then check that
/// each gadget is wired as its proof requires. What fits no role stops the
/// pass: a0 ^ a1 because two indices meet, and n2 ^ n4 because r did not come
/// first.

#include "Roles.h"

#include "Randoms.h"

#include "maskpass/Gadgets/Gadget.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/IntEqClasses.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace maskpass::verify {
namespace {

/// Classes of numbers, of which the smallest stands for each, and with None.
class Classes {
public:
  uint32_t add() {
    Sets.grow(++Count);
    return Count - 1;
  }
  uint32_t size() const { return Count; }
  uint32_t find(uint32_t X) const { return Sets.findLeader(X); }
  uint32_t join(uint32_t X, uint32_t Y) {
    return X == None || Y == None ? std::min(X, Y) : Sets.join(X, Y);
  }

private:
  IntEqClasses Sets;
  uint32_t Count = 0;
};

class RoleAssigner {
public:
  RoleAssigner(const Trace &Graph, const Users &Uses, Roles &Found)
      : Graph(Graph), Uses(Uses), Found(Found), Shares(Graph.shares()),
        RefreshWeight(Shares, Shares == 3 ? 2 : 0),
        Revealed(Graph.Revealed.begin(), Graph.Revealed.end()),
        Sums(partialSums(Graph)) {
    for (unsigned Index = 0; Index < Shares; ++Index)
      Indices.add();
    for (const Match &M : Found.Matches) {
      const uint32_t Number = Groups.add();
      for (unsigned Index = 0; Index < Shares; ++Index)
        Indices.add();
      for (const Match::Entrance &Each : M.Entrances)
        if (Each.IsDiagonal)
          Diagonals[Each.At] = labelOfMatch(Number, Each.I, Shares);
    }
    if (Shares != 3)
      for (const RefreshStep Pair : refreshSteps(Shares)) {
        RefreshWeight[Pair.I] += 2;
        RefreshWeight[Pair.J] += 2;
      }
  }

  std::optional<Obstacle> run() {
    for (Id = 1; Id < Graph.size() && !Stop; ++Id)
      visit();
    for (const NodeId Wire : Misused)
      misuse(Wire);
    if (!Stop)
      labelOutputs();
    if (!Stop && Indices.size() > Shares)
      labelByNeighbours();
    if (!Stop)
      collectGadgets();
    return Stop;
  }

private:
  void fail(Status Severity, Problem Kind, SiteId At, const Twine &Message,
            ArrayRef<NodeId> About) {
    if (Stop)
      return;
    if (GuessedEnd)
      Severity = Status::Undecided;
    Stop = {Graph.finding(Severity, Kind, At, Message), Id};
    for (const NodeId Each : About) {
      if (Each == 0)
        continue;
      if (uint32_t &Index = Found.Nodes[Each].Index; Index != None)
        Index = Indices.find(Index);
      Stop->Why.Values.push_back(describe(Graph, Found, Each));
    }
  }
  void fail(Status Severity, Problem Kind, const Twine &Message) {
    const Node &N = Graph[Id];
    fail(Severity, Kind, N.Site, Message, {N.A.node(), N.B.node()});
  }
  void unknown() {
    fail(Status::Undecided, Problem::Gadget,
         "this operation is part of no known gadget");
  }
  void misuse(NodeId Wire) {
    const bool Unused = Uses.count(Wire) == 0;
    fail(Status::Undecided, Problem::Gadget,
         Graph[Unused ? Wire : Uses.second(Wire)].Site,
         Unused ? "a gadget is left unfinished"
                : "a wire inside a gadget is used twice",
         {Wire});
  }

  static bool isShareLike(const NodeRole &R) { return R.Is <= Role::Share; }
  static bool isTerm(const NodeRole &R) {
    return R.Is == Role::Random || R.Is == Role::Bracket || R.Is == Role::Half;
  }
  bool differ(uint32_t X, uint32_t Y) {
    return X != None && Y != None && Indices.find(X) != Indices.find(Y) &&
           std::max(Indices.find(X), Indices.find(Y)) < Shares;
  }
  uint32_t sameIndex(uint32_t X, uint32_t Y) {
    if (!differ(X, Y))
      return Indices.join(X, Y);
    fail(Status::Flawed, Problem::Isolation,
         "two share indices meet outside a gadget");
    return X;
  }

  void visitRandom(NodeRole &R) {
    R.Is = Role::Random;
    R.Weight = 2;
    R.Masks = scramble(Id);
    if (Uses.count(Id) != 0)
      R.Gadget = Groups.add();
    if (Uses.count(Id) > (R.Of == Family::Pini ? 4u : 2u))
      fail(Status::Flawed, Problem::Randomness, Graph[lastUser(Id)].Site,
           "a random word is used more often than one gadget needs it", {Id});
  }

  NodeId lastUser(NodeId Used) const {
    NodeId User = Graph.size() - 1;
    while (Graph[User].A.node() != Used && Graph[User].B.node() != Used)
      --User;
    return User;
  }

  void visitAnd(const Node &N, NodeRole &R) {
    const bool Swapped = !isShareLike(Found[N.A]);
    const NodeRole &A = Found[Swapped ? N.B : N.A];
    const NodeRole &B = Found[Swapped ? N.A : N.B];
    if (!isShareLike(A))
      return unknown();
    if (B.Is == Role::Blinded || B.Is == Role::Random) {
      R = {Role::Half, Family::Pini,
           false,      false,
           1,          None,
           B.Gadget,   B.Is == Role::Blinded ? B.Masks : 0};
    } else if (!isShareLike(B)) {
      unknown();
    } else if (R.Is == Role::Cross || differ(A.Index, B.Index)) {
      R.Is = Role::Cross;
      R.Of = Family::Isw;
    } else if (N.Support != 0) {
      R.Index = sameIndex(A.Index, B.Index);
      R.Is = Role::Share;
      // It may be the first term of a product.
      Found.Provisional |= Uses.count(Id) == 0 && !isLinearAnd(Graph, N);
    }
  }

  /// The index of the share that a sum is, from the word that it starts with.
  uint32_t indexFrom(TracedWord Start) {
    const Node &N = Graph[Start.node()];
    uint32_t Index = Found[Start].Index;
    if (Index == None && N.Op == NodeOp::And)
      Index = sameIndex(Found[N.A].Index, Found[N.B].Index);
    return Index == None ? Indices.add() : Index;
  }

  void sumOfShares(const NodeRole &A, const NodeRole &B, NodeRole &R) {
    const auto Refreshed = [](const NodeRole &X) {
      return X.Is == Role::Public ||
             (X.Gadget != None && X.Of == Family::Refresh);
    };
    if (!Sums.contains(Id) || !Refreshed(A) || !Refreshed(B)) {
      if (A.isWire() || B.isWire())
        return unknown();
      R = {};
      R.Is = Role::Share;
      R.Index = sameIndex(A.Index, B.Index);
      return;
    }
    R.Is = Role::Unmasking;
    const auto Terms = [](const NodeRole &X) {
      return X.isWire() ? X.Weight : int(X.Is == Role::Share);
    };
    R.Weight = Terms(A) + Terms(B);
  }

  /// B is a term, or an unfinished sum.
  void addToProduct(TracedWord First, const NodeRole &B, NodeRole &R) {
    const NodeRole &A = Found[First];
    R.Is = Role::Partial;
    R.Index = B.Index;
    R.HasDiagonal = B.HasDiagonal;
    if (A.Is == Role::Half && B.Is == Role::Half && A.Gadget == B.Gadget) {
      R.Is = Role::Bracket;
      R.Whole = true;
    } else if (isShareLike(A)) {
      R.Weight = B.Weight;
      R.Masks = B.Masks;
      R.Whole = B.Whole;
      if (Graph[First.node()].Op == NodeOp::And && !B.HasDiagonal) {
        R.HasDiagonal = true;
        R.Index = indexFrom(First);
      } else if (A.Is != Role::Public) {
        unknown();
      }
    } else if ((A.Is == Role::Partial && !(A.HasDiagonal && B.HasDiagonal)) ||
               (isTerm(A) && A.Of != Family::Refresh)) {
      R.HasDiagonal |= A.HasDiagonal;
      R.Index = std::min(A.Index, B.Index);
    } else {
      unknown();
    }
    if (R.HasDiagonal && R.Weight == 2 * (Shares - 1))
      finish(R);
  }

  bool refreshGoesOn() const {
    const Node &Next = Graph[Uses.first(Id)];
    const NodeId Other = Next.A.node() == Id ? Next.B.node() : Next.A.node();
    return Uses.count(Id) == 1 && Graph[Other].Op == NodeOp::Random;
  }

  void addToRefresh(TracedWord First, const NodeRole &B, NodeRole &R) {
    const NodeRole &A = Found[First];
    if (A.Is == Role::Random && B.Is == Role::Random && Shares == 3) {
      R.Is = Role::Bracket;
      R.Weight = 2;
      return;
    }
    if (A.Is != Role::Refreshing && !isShareLike(A))
      return unknown();
    R.Is = Role::Refreshing;
    if (isShareLike(A)) {
      R.Weight = B.Weight;
      R.Masks = B.Masks;
      R.Whole = true;
    }
    R.Index = Indices.find(A.Index == None ? Indices.add() : A.Index);
    GuessedEnd |= R.Index >= Shares && !all_equal(RefreshWeight);
    if (R.Index < Shares
            ? R.Weight == RefreshWeight[R.Index]
            : R.Weight == *max_element(RefreshWeight) || !refreshGoesOn())
      finish(R);
  }

  void finish(NodeRole &R) {
    R.Is = Role::Share;
    R.HasDiagonal = false;
    Finished.push_back(Id);
  }

  void addCross(NodeRole &Cross, const NodeRole &To, NodeRole &R) {
    if ((To.Is != Role::Random && To.Is != Role::Bracket) ||
        To.Of != Family::Isw)
      return fail(Status::Flawed, Problem::Gadget,
                  "a product of two share indices is added to a sum before a "
                  "random word of its own");
    R.Is = Role::Bracket;
    Cross.Gadget = To.Gadget;
  }

  void visitXor(const Node &N, NodeRole &R) {
    // B is the operand that says more about the sum: a term, else a wire.
    const auto Rank = [&](TracedWord W) {
      const NodeRole &X = Found[W];
      return X.Is == Role::Cross ? 4
             : isTerm(X)         ? 3
             : X.isWire()        ? 2
                                 : int(X.Is == Role::Share);
    };
    const bool Swapped = Rank(N.A) > Rank(N.B);
    const TracedWord First = Swapped ? N.B : N.A, Second = Swapped ? N.A : N.B;
    const NodeRole &A = Found[First];
    NodeRole &B = Found.Nodes[Second.node()];
    R.Of = B.Gadget == None && A.isWire() ? A.Of : B.Of;
    R.Weight = A.Weight + B.Weight;
    R.Masks = A.Masks ^ B.Masks;
    R.Whole = A.Whole && B.Whole;

    if (B.Is == Role::Cross) {
      addCross(B, A, R);
    } else if (isShareLike(B) || B.Is == Role::Unmasking) {
      sumOfShares(A, B, R);
    } else if (B.Is == Role::Random && B.Of == Family::Pini) {
      R = B;
      R.Is = Role::Blinded;
      if (!isShareLike(A))
        unknown();
    } else if (isTerm(B) && B.Of == Family::Refresh) {
      addToRefresh(First, B, R);
    } else if (isTerm(B) || B.Is == Role::Partial) {
      addToProduct(First, B, R);
    } else {
      unknown();
    }

    if (B.isWire() || R.isWire())
      R.Gadget = R.Is == Role::Bracket && R.Of == Family::Pini
                     ? B.Gadget
                     : Groups.join(A.isWire() ? A.Gadget : None, B.Gadget);
    // A lone diagonal learns its gadget from the sum that it enters.
    for (const TracedWord Operand : {First, Second})
      if (Found[Operand].isWire() && Found[Operand].Gadget == None)
        Found.Nodes[Operand.node()].Gadget = R.Gadget;
  }

  static bool isDescribedWire(const NodeRole &R) {
    return R.isWire() && R.Of == Family::Described;
  }

  void visitDescribed(const Node &N, const NodeRole &R) {
    for (const TracedWord Operand : {N.A, N.B})
      if (const NodeRole &From = Found[Operand];
          !isShareLike(From) &&
          (!isDescribedWire(From) || From.Gadget != R.Gadget))
        unknown();
    if (R.Is == Role::Share)
      Finished.push_back(Id);
  }

  void visit() {
    const Node &N = Graph[Id];
    NodeRole &R = Found.Nodes[Id];
    if (R.Of == Family::Described && !Revealed.contains(Id))
      return visitDescribed(N, R);
    if (!N.Passing &&
        (isDescribedWire(Found[N.A]) || isDescribedWire(Found[N.B])))
      return unknown();
    if (N.Passing) {
      R.Is = Role::Passing;
    } else if (N.Op == NodeOp::Input) {
      R.Is = Role::Share;
      R.Index = N.B.Flip;
    } else if (N.Op == NodeOp::Carried) {
      const Meaning Means = Graph.Carried[N.A.Flip].Means;
      R.Is = Means.Is == Meaning::Share ? Role::Share : Role::Leftover;
      if (R.Is == Role::Share)
        R.Index = Means.Index;
    } else if (N.Op == NodeOp::Random) {
      return visitRandom(R);
    } else if (Found[N.A].Is == Role::Leftover ||
               Found[N.B].Is == Role::Leftover) {
      fail(Status::Undecided, Problem::Gadget,
           "this operation takes a word that is neither public nor a share");
    } else if (N.Support == 0 && N.Op != NodeOp::And) {
      R = {};
    } else if (N.Op == NodeOp::Xor) {
      visitXor(N, R);
    } else if (N.Op == NodeOp::And) {
      visitAnd(N, R);
    } else if (isShareLike(Found[N.A]) && isShareLike(Found[N.B]) &&
               !differ(Found[N.A].Index, Found[N.B].Index)) {
      R.Is = Role::Share;
      R.Index = sameIndex(Found[N.A].Index, Found[N.B].Index);
    } else {
      unknown();
    }

    if (Diagonals.contains(Id) && isShareLike(R))
      sameIndex(Diagonals[Id], R.Index);
    const bool Complete = R.Is == Role::Unmasking && R.Weight == Shares;
    if (Complete != Revealed.contains(Id))
      fail(Status::Undecided, Problem::Gadget,
           "shares are recombined, but not by a refresh and then their sum");
    // What goes wrong further on usually says more, so this waits.
    if (R.isWire() && Uses.count(Id) != (Complete ? 0 : 1) && Misused.empty())
      Misused.push_back(Id);
  }

  void labelOutputs() {
    for (const Output &Out : Graph.Outputs)
      for (const auto &[Index, Share] : enumerate(Out.Shares)) {
        const NodeRole &R = Found[Share];
        if (!isShareLike(R) || differ(R.Index, Index))
          return fail(Status::Flawed, Problem::Isolation, Out.Site,
                      "share " + Twine(Index) + " of " +
                          Graph.nameOf(Out.Where) +
                          " is left holding something else",
                      {Share.node()});
        Indices.join(R.Index, Index);
      }
    for (const auto &[Stored, Index] : Graph.StoredShares)
      for (const NodeId Part : partsOf(Graph, Stored)) {
        const NodeRole &R = Found[Part];
        if (!isShareLike(R) || differ(R.Index, Index))
          return fail(Status::Undecided, Problem::Isolation, Graph[Part].Site,
                      "this word is stored where share " + Twine(Index) +
                          " of a secret belongs",
                      {Part});
        Indices.join(R.Index, Index);
      }
    for (uint32_t Label = Shares; Label < Indices.size(); ++Label)
      Found.Provisional |= Indices.find(Label) >= Shares;
  }

  /// A gadget on constants gives shares of no index. Any labelling of them that
  /// passes the later checks is a proof, so this takes the likeliest.
  void labelByNeighbours() {
    const auto IndexOf = [&](NodeId Of) {
      while (Graph[Of].Passing)
        Of = Graph[Of].A.node();
      return Found[Of].Is == Role::Share ? Found[Of].Index : None;
    };
    const auto Suggest = [&](uint32_t X, uint32_t Y) {
      if (!differ(X, Y))
        Indices.join(X, Y);
    };
    for (const auto &[Stored, Index] : Graph.LikelyShares)
      if (Index < Shares)
        Suggest(IndexOf(Stored), Index);
    for (const Transition &T : Graph.Transitions)
      Suggest(IndexOf(T.older().node()), IndexOf(T.newer().node()));
  }

  /// Orders the outputs by index. The sharing of a constant that meets no other
  /// has no indices yet, and may take any.
  void placeOutputs(FoundGadget &G) {
    SmallVector<NodeId, 4> Placed(Shares, 0), Open;
    for (const NodeId Out : G.Outputs) {
      const uint32_t Index = Indices.find(Found[Out].Index);
      if (Index >= Shares)
        Open.push_back(Out);
      else if (Placed[Index] == 0)
        Placed[Index] = Out;
    }
    for (const NodeId Out : Open) {
      auto *Free = find(Placed, 0u);
      if (Free == Placed.end() || Indices.find(Found[Out].Index) < Shares)
        break;
      *Free = Out;
      Indices.join(Found[Out].Index, Free - Placed.begin());
    }
    if (G.Outputs.size() > Shares)
      fail(Status::Flawed, Problem::Randomness, Graph[G.Outputs[Shares]].Site,
           "two gadgets have a random word in common", {});
    else if (is_contained(Placed, 0u))
      fail(Status::Undecided, Problem::Gadget, Graph[G.Outputs.back()].Site,
           "a gadget does not have one output for each share index", G.Outputs);
    G.Outputs = std::move(Placed);
  }

  void collectGadgets() {
    std::vector<uint32_t> Numbers(Groups.size(), None);
    for (const NodeId Out : Finished) {
      uint32_t &Number = Numbers[Groups.find(Found[Out].Gadget)];
      if (Number == None) {
        Number = Found.Gadgets.size();
        Found.Gadgets.push_back({Found[Out].Of, {}, 0});
        if (Found[Out].Of == Family::Described)
          Found.Gadgets.back().Matched = Found[Out].Gadget;
      }
      Found.Gadgets[Number].Outputs.push_back(Out);
    }
    for (FoundGadget &G : Found.Gadgets)
      placeOutputs(G);
    for (NodeRole &R : Found.Nodes) {
      if (R.Index != None)
        R.Index = Indices.find(R.Index);
      if (R.Gadget != None)
        R.Gadget = Numbers[Groups.find(R.Gadget)];
    }
    if (Stop)
      return;
    for (const NodeId Sum : Graph.Revealed) {
      FoundGadget &G = Found.Gadgets[Found[Sum].Gadget];
      G.Revealed = Sum;
      for (const NodeId Out : G.Outputs)
        if (Uses.count(Out) != 1)
          misuse(Out);
    }
  }

  const Trace &Graph;
  const Users &Uses;
  Roles &Found;
  const unsigned Shares;
  /// By share index, the Weight at which a refresh has finished that share.
  std::vector<unsigned> RefreshWeight;
  const DenseSet<NodeId> Revealed, Sums;
  /// The first classes of Indices are the share indices themselves.
  Classes Indices, Groups;
  /// The label of the share that each diagonal of a match is of.
  DenseMap<NodeId, uint32_t> Diagonals;
  std::vector<NodeId> Finished, Misused;
  NodeId Id = 0;
  /// A constant's shares have no index to say where their refresh ends, so what
  /// looks like a flaw may be a wrong guess.
  bool GuessedEnd = false;
  std::optional<Obstacle> Stop;
};

} // namespace

std::optional<Obstacle> assignRoles(const Trace &Graph, Guess Assume,
                                    Roles &Found, bool &Guessed) {
  Found = {std::vector<NodeRole>(Graph.size()), {}, {}, false};
  const Users Uses(Graph);
  markDescribed(Graph, Uses, Found);
  Guessed = classifyRandoms(Graph, Uses, Assume, Found);
  return RoleAssigner(Graph, Uses, Found).run();
}

bool comesFrom(const Trace &Graph, const Roles &Found, TracedWord Share,
               uint32_t Gadget) {
  const NodeId First = *min_element(Found.Gadgets[Gadget].Outputs);
  SmallVector<NodeId, 16> Open = {Share.node()};
  SmallDenseSet<NodeId, 16> Seen;
  while (!Open.empty()) {
    const NodeId Id = Open.pop_back_val();
    const Node &N = Graph[Id];
    if (Id < First || !Seen.insert(Id).second)
      continue;
    if (Found[Id].Gadget == Gadget ||
        (N.Op == NodeOp::Carried && Graph.Carried[N.A.Flip].MayBeRecent &&
         (Found[Id].Index >= Graph.shares() ||
          Found.Gadgets[Gadget].Outputs[Found[Id].Index] <
              Graph.Carried[N.A.Flip].Before)))
      return true;
    if (Found[Id].Gadget == None)
      Open.append({N.A.node(), N.B.node()});
  }
  return false;
}

SmallVector<NodeId, 4> partsOf(const Trace &Graph, NodeId Id) {
  SmallVector<NodeId, 4> Open = {Id}, Parts;
  while (!Open.empty()) {
    const NodeId Next = Open.pop_back_val();
    if (Graph[Next].Passing)
      Open.append({Graph[Next].A.node(), Graph[Next].B.node()});
    else if (Graph[Next].Support != 0)
      Parts.push_back(Next);
  }
  return Parts;
}

Witness describe(const Trace &Graph, const Roles &Found, NodeId Id) {
  while (Graph[Id].Passing)
    Id = Graph[Id].A.node();
  const NodeRole &R = Found[Id];
  const std::string Share =
      R.Index < Graph.shares() ? "share " + utostr(R.Index) : "a share";
  switch (R.Is) {
  case Role::Public:
    return Graph.witness(Id, Graph[Id].Support == 0 ? "a public word" : "");
  case Role::Share:
    return Graph.witness(Id, Share + " of a secret");
  case Role::Cross:
    return Graph.witness(Id, "a product of two share indices");
  case Role::Partial:
    return Graph.witness(Id, "part of " + Share + " of a product");
  case Role::Refreshing:
    return Graph.witness(Id, Share + " within a refresh");
  case Role::Unmasking:
    return Graph.witness(Id, "a sum of refreshed shares");
  case Role::Random:
  case Role::Leftover:
    return Graph.witness(Id);
  default:
    return Graph.witness(Id, "a wire inside a gadget");
  }
}

} // namespace maskpass::verify
