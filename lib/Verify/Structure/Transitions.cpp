//===- Transitions.cpp - Which successive words are harmless --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A transition shows the XOR of two words. It is harmless if that can be
/// simulated from what one ordinary probe may have: one share index, or inside
/// an ISW product one share of each operand. On two shares a random word may
/// blind it. On more, a second probe could cancel that word.
///
///   a0, then b0                      harmless: one share index
///   a0, then a1                      harmful
///   a0 & b1, then a0                 in ISW on two shares, harmless: a0 and b1
///   a0 & b1, then a1 & b0            harmful: both shares of each operand
///   r ^ (a0 & b1), then a1 & b0      on two shares, harmless: r blinds it
///
/// The compiler keeps words apart by a rule of its own, so that a mistake in
/// one shows in the other.

#include "Allocated.h"

using namespace llvm;

namespace maskpass::verify {
namespace {

/// The Index of a Meaning::Other says what may follow it, and 0 allows only
/// public words. From three shares it is one more than the share index that
/// may. On two it has these flags, and the Detail is its gadget's result.
enum Allowed : uint8_t {
  /// Shifted by a share index: such shares, unless they come from that result.
  Unrelated = 1,
  /// Likewise, but all of them.
  AnyShare = 4,
  /// What a new random word blinds.
  BlindedWords = 16,
};

uint8_t allowedBeside(unsigned Index, unsigned Shares) {
  return Shares > 2 ? Index + 1
                    : (Unrelated | AnyShare) << Index | BlindedWords;
}

class TransitionRule {
public:
  explicit TransitionRule(Structure &S)
      : S(S), Graph(S.Graph), Found(S.Found) {}

  bool harmless(TracedWord X, TracedWord Y) {
    if (Found[X].Is == Role::Passing || Found[Y].Is == Role::Passing)
      return partsHarmless(X, Y);
    if (Found[X].Is == Role::Leftover)
      return besideLeftover(X, Y);
    if (Found[Y].Is == Role::Leftover)
      return besideLeftover(Y, X);
    if ((Graph.shares() > 2 && (isInside(X) || isInside(Y))) ||
        isDescribed(X) || isDescribed(Y))
      return Graph.differByAnOperand(X, Y) ||
             (rowOf(X) != None && rowOf(X) == rowOf(Y));
    if (isInside(Y) && (!isInside(X) || isLater(X, Y)))
      std::swap(X, Y);
    if (!isInside(X))
      return Found[X].Index == Found[Y].Index || fitOneProbe({X, Y}, None);
    const uint32_t Gadget = Found[X].Gadget;
    if (Gadget == None)
      return true; // A random word that nothing uses.
    if (!isInside(Y))
      return besideShares(X, {Y}, None);
    if (Found[Y].Gadget == Gadget) {
      const Needs Both = needs({X, Y}, /*Aligned=*/false);
      return !Both || fitOneProbe(*Both, Gadget);
    }
    const Needs Later = needs({Y}, false);
    return !Later || besideShares(X, *Later, Found[Y].Gadget);
  }

  /// Of a word that is not Passing.
  Meaning meaningOf(TracedWord W) {
    const NodeRole &R = Found[W];
    if (R.Is == Role::Leftover)
      return carriedBy(W);
    if (R.Is == Role::Random && R.Gadget == None)
      return {Meaning::Random, 0, 0};
    if (!isInside(W))
      return R.Index < Graph.shares()
                 ? Meaning::share(R.Index, S.Linear.detailOf(S.sharingOf(W)))
                 : Meaning::other();
    if (Graph.shares() > 2)
      return {Meaning::Other, uint8_t(rowOf(W) + 1), 0};
    if (R.Gadget == None || isDescribed(W))
      return Meaning::other();
    uint8_t Flags = BlindedWords;
    const Needs Alone = needs({W}, false);
    for (const unsigned Index : {0, 1}) {
      if (Alone && !allOfIndex(*Alone, Index))
        continue;
      Flags |= Unrelated << Index;
      if (Found.Gadgets[R.Gadget].Revealed != 0 || safeBesideOutput(W, Index))
        Flags |= AnyShare << Index;
    }
    return {Meaning::Other, Flags, S.Gates[R.Gadget].Result.Ref};
  }

private:
  /// The shares that simulate a sum; none if a random word blinds it.
  using Needs = std::optional<SmallVector<TracedWord, 4>>;

  /// The outputs of a declassification's refresh never leave it.
  bool isInside(TracedWord W) const {
    const NodeRole &R = Found[W];
    return R.isWire() ||
           (R.Gadget != None && Found.Gadgets[R.Gadget].Revealed != 0);
  }
  bool isDescribed(TracedWord W) const {
    return Found[W].isWire() && Found[W].Of == Family::Described;
  }
  uint32_t rowOf(TracedWord W) const { return Found[W].row(); }
  bool isLater(TracedWord X, TracedWord Y) const {
    const uint32_t OfX = Found[X].Gadget, OfY = Found[Y].Gadget;
    return OfY == None ||
           (OfX != None && S.Gates[OfX].Result.Ref > S.Gates[OfY].Result.Ref);
  }
  bool isConstant(TracedWord Share) {
    return S.Linear.equal(S.sharingOf(Share), {});
  }

  bool allOfIndex(ArrayRef<TracedWord> Shares, uint32_t Index) {
    return all_of(Shares, [&](TracedWord W) {
      return Found[W].Index == Index || isConstant(W);
    });
  }
  Meaning carriedBy(TracedWord W) const {
    return Graph.Carried[Graph[W.node()].A.Flip].Means;
  }

  bool besideLeftover(TracedWord Old, TracedWord Other) {
    const Meaning Means = carriedBy(Old);
    if (Old.node() == Other.node() || Graph.isPublic(Other))
      return true;
    if (Means.Index == 0)
      return false;
    if (Found[Other].Is == Role::Leftover)
      return Graph.shares() > 2 && carriedBy(Other).Index == Means.Index;
    if (Graph.shares() > 2)
      return rowOf(Other) + 1 == Means.Index;
    if (isDescribed(Other))
      return false;
    const Needs Shares =
        isInside(Other) ? needs({Other}, false) : Needs({Other});
    const auto Fits = [&](TracedWord W) {
      const uint32_t Index = Found[W].Index;
      if (isConstant(W) || Index > 1)
        return isConstant(W);
      // A stand-in does not say what it was computed from.
      return (Means.Index & AnyShare << Index) != 0 ||
             ((Means.Index & Unrelated << Index) != 0 && Means.Detail != 0 &&
              !S.Whole.HasStandIns &&
              !S.Linear.mayDependOn(S.sharingOf(W), {Means.Detail}));
    };
    return !Shares ||
           (all_of(*Shares, Fits) && fitOneProbe(*Shares, Found[Other].Gadget));
  }

  /// A narrow store shows parts of words, which do not cancel.
  bool partsHarmless(TracedWord X, TracedWord Y) {
    SmallVector<TracedWord, 8> Open = {X, Y}, Shares, Wires;
    while (!Open.empty()) {
      const TracedWord W = Open.pop_back_val();
      if (Found[W].Is == Role::Passing)
        Open.append({Graph[W.node()].A, Graph[W.node()].B});
      else if (!Graph.isPublic(W))
        (isInside(W) ? Wires : Shares).push_back(W);
    }
    const auto IsLeftover = [&](TracedWord W) {
      return Found[W].Is == Role::Leftover;
    };
    if (auto *Old = find_if(Shares, IsLeftover); Old != Shares.end()) {
      const TracedWord Leftover = *Old;
      erase_if(Shares,
               [&](TracedWord W) { return W.node() == Leftover.node(); });
      return Wires.empty() &&
             all_of(
                 Shares,
                 [&](TracedWord W) { return besideLeftover(Leftover, W); }) &&
             (Graph.shares() > 2 || fitOneProbe(Shares, None));
    }
    if (!Wires.empty() && !Shares.empty() &&
        (Graph.shares() > 2 || isDescribed(Wires[0])))
      return all_of(concat<TracedWord>(Wires, Shares), [&](TracedWord W) {
        return rowOf(W) != None && rowOf(W) == rowOf(Wires[0]);
      });
    return Wires.size() <= 1 && fitOneProbe(Shares, None) &&
           (Wires.empty() || Found[Wires[0]].Gadget == None ||
            besideShares(Wires[0], Shares, None));
  }

  /// The terms of the XOR of some wires of one gadget, without those that
  /// cancel. If Aligned, the observer may rotate the wires to match.
  SmallVector<TracedWord, 16> termsOf(ArrayRef<TracedWord> Wires,
                                      bool Aligned) const {
    SmallVector<TracedWord, 16> Terms, Open;
    const auto Expand = [&](TracedWord W) {
      const Node &N = Graph[W.node()];
      if (N.Op == NodeOp::Xor && Found[W].Is != Role::Blinded)
        Open.append({N.A.rotated(W.rotation()), N.B.rotated(W.rotation())});
      else
        Terms.push_back(Aligned ? TracedWord::of(W.node())
                                : TracedWord{W.Ref, 0});
    };
    for_each(Wires, Expand);
    const uint32_t Gadget = Found[Wires[0]].Gadget;
    while (!Open.empty()) {
      const TracedWord W = Open.pop_back_val();
      if (Found[W].isWire() || Found[W].Gadget == Gadget)
        Expand(W);
      else
        Terms.push_back(Aligned ? TracedWord::of(W.node()) : W);
    }
    sort(Terms, [](TracedWord A, TracedWord B) { return A.Ref < B.Ref; });
    SmallVector<TracedWord, 16> Left;
    for (const TracedWord Term : Terms) {
      if (!Left.empty() && Left.back() == Term)
        Left.pop_back();
      else
        Left.push_back(Term);
    }
    return Left;
  }

  /// How a random word shows in a term.
  struct Use {
    NodeId Random;
    /// The random word itself, or PINI1's b_j ^ r.
    NodeId Through;
    /// The share that it is ANDed with, if it is in a half.
    std::optional<TracedWord> Gate;
    uint32_t Share;
    int Rotation;
  };

  TracedWord otherThanWire(NodeId Id) const {
    return Found[Graph[Id].A].isWire() ? Graph[Id].B : Graph[Id].A;
  }
  TracedWord wireOperand(TracedWord W) const {
    const Node &N = Graph[W.node()];
    return (Found[N.A].isWire() ? N.A : N.B).rotated(W.rotation());
  }

  Use useIn(TracedWord Term) const {
    std::optional<TracedWord> Gate;
    const uint32_t Share = Found[Term].Index;
    if (Found[Term].Is == Role::Half) {
      Gate = otherThanWire(Term.node());
      Term = wireOperand(Term);
    }
    const TracedWord Random =
        Found[Term].Is == Role::Blinded ? wireOperand(Term) : Term;
    return {Random.node(), Term.node(), Gate, Share, Random.rotation()};
  }

  /// Whether these, all the uses of one random word, come to XORing with it.
  bool blinds(ArrayRef<Use> Uses) const {
    if (Uses.size() == 1)
      return !Uses[0].Gate;
    if (Uses.size() != 2 || !Uses[0].Gate || !Uses[1].Gate)
      return false;

    return Uses[0].Rotation == Uses[1].Rotation &&
           Uses[0].Share == Uses[1].Share &&
           (Uses[0].Through == Uses[0].Random) !=
               (Uses[1].Through == Uses[1].Random);
  }

  Needs needs(ArrayRef<TracedWord> Wires, bool Aligned) const {
    uint32_t Masks = 0;
    for (const TracedWord W : Wires)
      Masks ^= Found[W].Masks;
    if (Masks != 0 &&
        all_of(Wires, [&](TracedWord W) { return Found[W].Whole; }))
      return std::nullopt;

    SmallVector<TracedWord, 4> Shares;
    SmallVector<Use, 8> Uses;
    const SmallVector<TracedWord, 16> Terms = termsOf(Wires, Aligned);
    for (const TracedWord Term : Terms) {
      const Role Is = Found[Term].Is;
      if (Is == Role::Random || Is == Role::Blinded || Is == Role::Half)
        Uses.push_back(useIn(Term));
      else if (Found[Term].isWire())
        Shares.append({Graph[Term.node()].A, Graph[Term.node()].B});
      else
        Shares.push_back(Term);
    }
    sort(Uses, [](const Use &A, const Use &B) { return A.Random < B.Random; });
    for (ArrayRef<Use> Rest = Uses; !Rest.empty();) {
      const ArrayRef<Use> Same = Rest.take_while(
          [&](const Use &U) { return U.Random == Rest[0].Random; });
      Rest = Rest.drop_front(Same.size());
      if (blinds(Same))
        return std::nullopt;
      // b_j ^ r is as good as r, unless r also shows in another way.
      const bool OneWay = all_of(
          Same, [&](const Use &U) { return U.Through == Same[0].Through; });
      for (const Use &U : Same) {
        if (U.Gate)
          Shares.push_back(*U.Gate);
        if (!OneWay && U.Through != U.Random)
          Shares.push_back(otherThanWire(U.Through));
      }
    }
    return Shares;
  }

  bool fitOneProbe(ArrayRef<TracedWord> Shares, uint32_t Gadget) {
    const auto Fit = [&](auto Allowed) {
      return all_of(Shares,
                    [&](TracedWord W) { return Allowed(W) || isConstant(W); });
    };
    const auto *Real =
        find_if(Shares, [&](TracedWord W) { return !isConstant(W); });
    if (Real == Shares.end())
      return true;
    const uint32_t Index = Found[*Real].Index;
    if (Fit([&](TracedWord W) { return Found[W].Index == Index; }))
      return true;
    if (Gadget == None || Found.Gadgets[Gadget].Of != Family::Isw)
      return false;

    const uint32_t Other = Found[*find_if(Shares, [&](TracedWord W) {
                             return Found[W].Index != Index && !isConstant(W);
                           })].Index;
    const Structure::Gate &Own = S.Gates[Gadget];
    const auto AsProbe = [&](Sharing AtIndex, Sharing AtOther) {
      return Fit([&](TracedWord W) {
        return (Found[W].Index == Index || Found[W].Index == Other) &&
               S.Linear.equalUpToRotation(
                   S.sharingOf(W), Found[W].Index == Index ? AtIndex : AtOther);
      });
    };
    return AsProbe(Own.A, Own.B) || AsProbe(Own.B, Own.A);
  }

  /// Whether seeing the gadget's output Index as well as Wire needs nothing
  /// more than share Index.
  bool safeBesideOutput(TracedWord Wire, uint32_t Index) {
    const NodeRole &R = Found[Wire];
    const TracedWord Output =
        TracedWord::of(Found.Gadgets[R.Gadget].Outputs[Index]);
    // In each bit, one half of a share shows nothing and the other its term.
    if (Graph[Wire.node()].Op == NodeOp::And)
      return R.Is != Role::Half || R.Index == Index;
    if (!R.Whole)
      return false;
    Needs Both = needs({Wire, Output}, /*Aligned=*/true);
    return !Both || allOfIndex(*Both, Index);
  }

  /// Shares may come from the outputs of Wire's gadget. If they are what a wire
  /// of a later gadget needs, that is Later.
  bool besideShares(TracedWord Wire, ArrayRef<TracedWord> Shares,
                    uint32_t Later) {
    const uint32_t Gadget = Found[Wire].Gadget;
    if (Needs All = needs({Wire}, false)) {
      All->append(Shares.begin(), Shares.end());
      if (!fitOneProbe(*All, Gadget) && !fitOneProbe(*All, Later))
        return false;
    }
    const auto FromOutput = [&](TracedWord W) {
      return comesFrom(Graph, Found, W, Gadget) &&
             S.Linear.mayDependOn(S.sharingOf(W), S.Gates[Gadget].Result);
    };
    uint32_t Seen = None;
    for (const TracedWord W : Shares) {
      if (Graph.isPublic(W) || Found[W].Index == Seen)
        continue;
      if (Shares.size() == 1 && safeBesideOutput(Wire, Found[W].Index))
        return true;
      if (!FromOutput(W))
        continue;
      if (Seen != None || !safeBesideOutput(Wire, Found[W].Index))
        return false;
      Seen = Found[W].Index;
    }
    return true;
  }

  Structure &S;
  const Trace &Graph;
  const Roles &Found;
};

} // namespace

std::vector<Transition> harmfulTransitions(Structure &Recovered) {
  TransitionRule Rule(Recovered);
  AllocatedGadgets Allocated(Recovered);
  std::vector<Transition> Harmful;
  for (const Transition &T : Recovered.Graph.Transitions)
    if (!Allocated.take(T) && !Rule.harmless(T.older(), T.newer()))
      Harmful.push_back(T);
  append_range(Harmful, Allocated.findHarmful());
  return Harmful;
}

Meaning meaningOf(Structure &Recovered, NodeId Id) {
  const Trace &Graph = Recovered.Graph;
  TransitionRule Rule(Recovered);
  if (!Graph[Id].Passing)
    return Rule.meaningOf(TracedWord::of(Id));
  std::optional<uint8_t> Index;
  for (const NodeId Part : partsOf(Graph, Id)) {
    const Meaning Means = Rule.meaningOf(TracedWord::of(Part));
    if (Means.Is != Meaning::Share ||
        Means.Index != Index.value_or(Means.Index))
      return Meaning::other();
    Index = Means.Index;
  }
  return Index ? Meaning::share(*Index) : Meaning::other();
}

Meaning joinMeanings(Meaning A, Meaning B, unsigned Shares) {
  if (A == B)
    return A;
  if (A.Is == Meaning::Random || B.Is == Meaning::Random)
    return Meaning::other();
  if (A.Is > B.Is)
    std::swap(A, B);
  if (A.Is == Meaning::Public || (A.Is == B.Is && A.Index == B.Index))
    return {B.Is, B.Index, 0};
  const auto Allows = [&](Meaning M) {
    return M.Is == Meaning::Share ? allowedBeside(M.Index, Shares) : M.Index;
  };
  const uint8_t OfA = Allows(A), OfB = Allows(B);
  return {Meaning::Other,
          uint8_t(Shares == 2  ? OfA & OfB
                  : OfA == OfB ? OfA
                               : 0),
          0};
}

} // namespace maskpass::verify
