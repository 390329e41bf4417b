//===- ByCuts.cpp - Proves probes among products on two shares ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Each probe is a sum of products of some linear words. It is decided
/// when following the pads has come to a time at which all of those are wanted.

#include "FirstOrder.h"
#include "LocalCheck.h"
#include "Pads.h"

using namespace llvm;

namespace maskpass::verify {
namespace {

constexpr size_t MaxDefined = 3;

class CutProver {
public:
  CutProver(const Trace &Graph, Given Start)
      : Graph(Graph), Found(Graph, Start) {}

  bool run(std::vector<Probe> &Probes, bool WithOutputs) {
    if (!all_of(Graph.Revealed, [&](NodeId Id) { return hasNoMask(Id); }))
      return false;
    Demands Asked;
    for (const Probe &P : Probes)
      Asked.add(planFor(P).Wanted);
    if (WithOutputs)
      Asked.add(outputNodes());
    enum Outcome : uint8_t { Failed, Unmet, Proved };
    std::vector<Outcome> Outcomes(Probes.size() + 1, Unmet);
    followPads(
        Graph, Found, std::move(Asked), [&](size_t I, Valuation ValueOf) {
          const bool Holds = I == Probes.size()
                                 ? outputsAreUniform(ValueOf)
                                 : isHarmless(planFor(Probes[I]), ValueOf);
          Outcomes[I] = Holds ? Proved : Failed;
        });

    std::array<std::vector<Probe>, Proved> Left;
    for (const auto &[P, Result] : zip(Probes, Outcomes))
      if (Result != Proved)
        Left[Result].push_back(P);
    for (std::vector<Probe> &Each : Left)
      sort(Each, [](const Probe &A, const Probe &B) {
        return A.order() < B.order();
      });
    Probes = std::move(Left[Failed]);
    append_range(Probes, Left[Unmet]);
    return Outcomes.back() == Proved;
  }

private:
  struct Plan {
    /// None if the probe has a word that is Unknown.
    std::optional<Terms> Sum;
    /// The cuts whose fresh random words are not independent of the rest.
    SmallVector<const Cut *, 2> Defined;
    SmallVector<NodeId, 8> Wanted;
  };

  bool isLinear(TracedWord W) const {
    return Found.kindOf(W.node()) == Cuts::Kind::Linear;
  }
  bool hasNoMask(NodeId Id) const {
    return isLinear(TracedWord::of(Id)) && Found.maskOf(Id).empty();
  }
  bool isPadOf(const Cut &C, TracedWord W) const {
    return isLinear(W) && Found.handleOf(W.node(), Cuts::Mask).entry() ==
                              Found.handleOf(C.Pad, Cuts::Mask).entry();
  }

  /// A word of a cut can be written with the pad, or with the cut's variable.
  /// Both are right; this takes the one that goes with Beside.
  Terms termsOf(TracedWord W, TracedWord Beside) const {
    Terms Sum = Found.termsOf(W);
    const Cut *C = Found.cutOf(W.node());
    if (!C || Beside.node() == 0)
      return Sum;
    const bool Within =
        Found.cutOf(Beside.node()) == C || (C->Pad != 0 && isPadOf(*C, Beside));
    if (Within) {
      for (unsigned Side = 0; Side < 2; ++Side)
        if (C->Shares[Side] == W.node())
          Sum.add(identityOf(*C, Side), W.rotation());
    } else if (C->Fresh == 0 && !isLinear(W)) {
      replacePad(*C, Sum);
    }
    return Sum;
  }

  /// A share of the cut plus what it is made of, which is zero.
  static Terms identityOf(const Cut &C, unsigned Side) {
    Terms Zero = C.Sums[Side];
    Zero.Addends.push_back(TracedWord::of(C.Shares[Side]));
    return Zero;
  }

  void replacePad(const Cut &C, Terms &Sum) const {
    Terms Best = Sum;
    size_t Fewest = SIZE_MAX;
    for (unsigned Side = 0; Side < 2; ++Side)
      for (const TracedWord Pad : C.Sums[Side].Addends)
        for (const TracedWord Addend : Sum.Addends) {
          if (Addend.node() != Pad.node() || !isPadOf(C, Pad))
            continue;
          Terms Tried = Sum;
          Tried.add(identityOf(C, Side), Addend.rotation() - Pad.rotation());
          if (Tried.Products.size() < Fewest) {
            Fewest = Tried.Products.size();
            Best = std::move(Tried);
          }
        }
    Sum = std::move(Best);
  }

  /// Whether the node has the variable of C, or a later one that may depend on
  /// it: that of a cut with a pad, or of a long form.
  bool mayDependOn(NodeId Id, const Cut &C) const {
    return any_of(Found.maskOf(Id), [&](Piece P) {
      const NodeId Variable = P.variable();
      const Cut *Other = Found.cutOf(Variable);
      const bool IsBase =
          Graph[Variable].Op <= NodeOp::Random ||
          (Other && Other->Fresh != 0 && Other->Shares[0] == Variable);
      return Variable == C.Shares[0] || (Variable > C.Shares[0] && !IsBase);
    });
  }

  /// A fresh random word is independent of all that does not depend on its cut.
  /// Beside anything else it is replaced, which makes more nodes wanted.
  void defineFreshWords(Plan &Made) const {
    SmallVector<const Cut *, 4> Involved;
    for (const NodeId Id : Made.Wanted)
      for (const Piece P : Found.maskOf(Id))
        if (const Cut *C = Found.cutWithFresh(P.variable());
            C && !is_contained(Involved, C))
          Involved.push_back(C);
    sort(Involved, [](const Cut *A, const Cut *B) {
      return A->Shares[0] > B->Shares[0];
    });
    for (const Cut *C : Involved) {
      if (none_of(Made.Wanted, [&](NodeId Id) { return mayDependOn(Id, *C); }))
        continue;
      Made.Defined.push_back(C);
      for (unsigned Side = 0; Side < 2; ++Side)
        append_range(Made.Wanted, identityOf(*C, Side).nodes());
    }
  }

  Plan planFor(const Probe &P) const {
    for (const TracedWord W : {P.Newer, P.Older})
      if (Found.kindOf(W.node()) == Cuts::Kind::Unknown)
        return {};
    Plan Made = {termsOf(P.Newer, P.Older), {}, {}};
    Made.Sum->add(termsOf(P.Older, P.Newer));
    Made.Wanted = Made.Sum->nodes();
    defineFreshWords(Made);
    return Made;
  }

  /// Solves the identity of one side of C for its fresh random word.
  static bool define(const Cut &C, unsigned Side, Valuation ValueOf,
                     LocalProbe &Local) {
    const VariableId Fresh = C.Fresh | MaxVariables;
    const Terms Identity = identityOf(C, Side);
    const Quadratic Zero = Identity.expanded(ValueOf);
    if (!Zero.addsWhole(Fresh))
      return false;
    Terms Aligned;
    Aligned.add(Identity, -piecesOf(Zero.Linear.Pieces, Fresh)[0].rotation());
    Quadratic Value = Aligned.expanded(ValueOf);
    Value.Linear ^= {{Piece::of(Fresh)}, 0};
    Local.Defined.emplace_back(Fresh, std::move(Value));
    return true;
  }

  /// The secret of a cut is taken to have any value, so it matters through
  /// which share a random word is defined.
  bool isHarmless(const Plan &Made, Valuation ValueOf) {
    if (!Made.Sum || Made.Defined.size() > MaxDefined)
      return false;
    return any_of(seq(1u << Made.Defined.size()), [&](unsigned Sides) {
      LocalProbe Local = {Made.Sum->expanded(ValueOf), {}};
      Local.Seen.Linear.Constant = 0;
      for (const auto &[Index, C] : enumerate(Made.Defined))
        if (!define(*C, Sides >> Index & 1, ValueOf, Local))
          return false;
      return Check.isHarmless(std::move(Local));
    });
  }

  std::vector<NodeId> outputNodes() const {
    std::vector<NodeId> Nodes;
    for (const auto &[W, Bits] : wordsThatMustBeUniform(Graph))
      if (isLinear(W))
        Nodes.push_back(W.node());
    return Nodes;
  }

  bool outputsAreUniform(Valuation ValueOf) const {
    std::vector<std::pair<Form, uint32_t>> Words;
    for (const auto &[W, Bits] : wordsThatMustBeUniform(Graph)) {
      if (!isLinear(W) || any_of(Found.maskOf(W.node()), [&](Piece P) {
            return Found.cutWithFresh(P.variable());
          }))
        return false;
      Words.emplace_back(ValueOf(W).Pieces, Bits);
    }
    return haveFullRank(Words);
  }

  const Trace &Graph;
  const Cuts Found;
  LocalCheck Check;
};

} // namespace

bool proveByCuts(const Trace &Graph, std::vector<Probe> &Probes,
                 bool WithOutputs, Given Start) {
  assert(Graph.shares() == 2 && (Start == Given::Sharings || !WithOutputs));
  return CutProver(Graph, Start).run(Probes, WithOutputs);
}

} // namespace maskpass::verify
