//===- Matcher.cpp - Finds the instances of described gadgets -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Each sum gets a hash of its brackets, in which all random words look
/// alike, and so does all else. A node with the hash of output 0 is matched
/// from the top down. The random words then lead to the other outputs:
///
///   description                      code
///   c0 = a0 b0 ^ r                   n3 = n1 ^ n2    has c0's hash, so n2 is r
///   c1 = a1 b1 ^ (r ^ a0 b1 ^ ...)   n2's other user, and two more up, is c1
///
/// A product in a field takes many instructions. It is all the nodes that serve
/// only its result, and must start from just two words. What they compute does
/// not matter: the proofs give a probe there both of those words.

#include "Matcher.h"

#include "Randoms.h"

using namespace llvm;

namespace maskpass::verify {
namespace {

using Shape = uint32_t;
constexpr Shape NoRandom = 0, OneRandom = 1, HasInput = 2;
constexpr unsigned MaxChoices = 4096;

Shape shapeOfSum(Shape A, Shape B) {
  if (A == NoRandom && B == NoRandom)
    return NoRandom;
  return Shape(scramble(Make_64(std::min(A, B), std::max(A, B)))) | 4;
}

/// What the matcher needs of a description, whatever the code.
struct Pattern {
  /// Output Row is Height sums above a random word of an earlier row.
  struct Link {
    WireId Random;
    unsigned Row, Height;
  };

  explicit Pattern(const Gadget &G) {
    for (const Wire &W : G.Wires)
      Shapes.push_back(W.Code == Wire::Input    ? HasInput
                       : W.Code == Wire::Random ? OneRandom
                       : W.Code != Wire::Xor    ? NoRandom
                       : Shapes[W.A] == HasInput || Shapes[W.B] == HasInput
                           ? HasInput
                           : shapeOfSum(Shapes[W.A], Shapes[W.B]));
    std::vector<std::vector<Link>> OfRow(G.Shares);
    std::map<WireId, SmallVector<Link, 2>> OfRandom;
    for (const unsigned Row : seq(G.Shares))
      for (SmallVector<Link> Open = {{G.Outputs[Row], Row, 0}};
           !Open.empty();) {
        const Link Next = Open.pop_back_val();
        const Wire &W = G.Wires[Next.Random];
        if (W.Code == Wire::Xor)
          Open.append(
              {{W.A, Row, Next.Height + 1}, {W.B, Row, Next.Height + 1}});
        if (W.Code == Wire::Random)
          OfRandom[Next.Random].push_back(OfRow[Row].emplace_back(Next));
      }
    std::vector<bool> Reached(G.Shares);
    Reached[0] = true;
    for (size_t Done = 0; Done <= Links.size(); ++Done)
      for (const Link &From : OfRow[Done == 0 ? 0 : Links[Done - 1].Row])
        for (const Link &To : OfRandom[From.Random])
          if (!Reached[To.Row])
            Reached[Links.emplace_back(To).Row] = true;
    assert(Links.size() + 1 == G.Shares && "its shares are not all joined");
  }

  std::vector<Shape> Shapes;
  std::vector<Link> Links;
};

/// Leaves out the uses that lead nowhere, such as by an operand that is shifted
/// only for a latch to hold it.
std::vector<unsigned> countRealUses(const Trace &Graph) {
  std::vector<unsigned> Counts(Graph.size());
  for (NodeId Id = Graph.size() - 1; Id != 0; --Id)
    if (const Node &N = Graph[Id];
        !N.Passing && (Counts[Id] != 0 || soleOperand(Graph, Id) == 0)) {
      ++Counts[N.A.node()];
      ++Counts[N.B.node()];
    }
  return Counts;
}

class Matcher {
public:
  Matcher(const Trace &Graph, const Users &Uses)
      : Graph(Graph), Uses(Uses), RealUses(countRealUses(Graph)),
        Shapes(Graph.size()), Taken(Graph.size()) {
    for (NodeId Id = 1; Id < Graph.size(); ++Id) {
      const Node &N = Graph[Id];
      if (N.Op == NodeOp::Random)
        Shapes[Id] = OneRandom;
      if (N.Op != NodeOp::Xor || N.Passing)
        continue;
      Shapes[Id] = shapeOfSum(Shapes[N.A.node()], Shapes[N.B.node()]);
      for (const TracedWord Operand : {N.A, N.B})
        if (Shapes[Operand.node()] == OneRandom)
          SumsOf[Operand.node()].push_back(Id);
    }
  }

  void findAll(const Description &Of, std::vector<Match> &All) {
    thread_local std::map<const Description *, Pattern> Patterns;
    G = &Of.Wiring;
    Wanted = &Patterns.try_emplace(&Of, *G).first->second;
    for (NodeId Id = 1; Id < Graph.size(); ++Id) {
      if (Shapes[Id] != Wanted->Shapes[G->Outputs[0]] || Taken[Id])
        continue;
      Made.Of = &Of;
      Made.Words.resize(G->Wires.size());
      Choices = 0;
      if (solve({{G->Outputs[0], TracedWord::of(Id)}}, 0)) {
        All.push_back(std::exchange(Made, {}));
        Bound.clear();
      }
      undo({});
    }
    Made = {};
  }

private:
  struct Goal {
    WireId Is;
    TracedWord Word;
    /// Below a field operation, which hides the rotation.
    bool AnyRotation = false;
  };
  using Goals = SmallVector<Goal, 2>;
  /// Ways to go on, each with what it has to meet.
  using Ways = SmallVector<Goals, 2>;
  struct Progress {
    size_t Bound = 0, Entrances = 0, Steps = 0, DiagonalSteps = 0;
  };

  void undo(Progress To) {
    for (; Bound.size() > To.Bound; Bound.pop_back())
      Taken[std::exchange(Made.Words[Bound.back()], {}).node()] = false;
    Made.Entrances.resize(To.Entrances);
    Made.Steps.resize(To.Steps);
    Made.DiagonalSteps.resize(To.DiagonalSteps);
  }

  bool solve(Goals Open, size_t Linked) {
    while (!Open.empty() || Linked < Wanted->Links.size()) {
      const Ways All = Open.empty() ? climb(Wanted->Links[Linked++])
                                    : meet(Open.pop_back_val());
      if (All.empty())
        return false;
      for (const Goals &Way : drop_end(All)) {
        const Progress Before = {Bound.size(), Made.Entrances.size(),
                                 Made.Steps.size(), Made.DiagonalSteps.size()};
        Goals Longer = Open;
        Longer.append(Way);
        if (++Choices < MaxChoices && solve(std::move(Longer), Linked))
          return true;
        undo(Before);
      }
      Open.append(All.back());
    }
    return true;
  }

  Ways climb(Pattern::Link To) {
    Ways All;
    const TracedWord Random = Made.Words[To.Random];
    for (NodeId Sum : SumsOf[Random.node()]) {
      TracedWord W = Random;
      for (unsigned Left = To.Height; Left != 0;
           --Left, Sum = Uses.first(Sum)) {
        const Node &N = Graph[Sum];
        const TracedWord Below = N.A.node() == W.node() ? N.A : N.B;
        W = TracedWord::of(Sum).rotated(W.rotation() - Below.rotation());
      }
      if (fits(G->Outputs[To.Row], W))
        All.push_back({{G->Outputs[To.Row], W}});
    }
    return All;
  }

  bool fits(WireId Id, TracedWord W) const {
    if (Made.Words[Id].node() != 0)
      return Made.Words[Id].node() == W.node();
    if (G->Wires[Id].Code == Wire::Input)
      return true;
    return W.node() != 0 && !Taken[W.node()] &&
           (Wanted->Shapes[Id] == HasInput
                ? Graph[W.node()].Op == NodeOp::Xor
                : Wanted->Shapes[Id] == Shapes[W.node()]);
  }

  /// The words from which a field operation starts. False if more than Most.
  bool findSources(NodeId Result, unsigned Most, std::vector<NodeId> &Steps,
                   SmallVectorImpl<TracedWord> &Sources) const {
    std::map<NodeId, unsigned, std::greater<>> Used = {
        {Result, RealUses[Result]}};
    for (const auto &[Id, Times] : Used) {
      const Node &N = Graph[Id];
      if (Times != RealUses[Id] || Shapes[Id] != NoRandom ||
          N.Op <= NodeOp::Random) {
        Sources.push_back(TracedWord::of(Id));
        continue;
      }
      Steps.push_back(Id);
      for (const TracedWord Operand : {N.A, N.B})
        if (!Graph.isPublic(Operand))
          ++Used[Operand.node()];
    }
    if (Sources.size() > Most || is_contained(Sources, TracedWord::of(Result)))
      return false;
    Sources.resize(2);
    return true;
  }

  Ways meetProduct(const Wire &W, TracedWord Word) {
    const Node &N = Graph[Word.node()];
    const Wire &First = G->Wires[W.A];
    const Wire &Second = W.arity() == 2 ? G->Wires[W.B] : First;
    const bool OnInputs =
        First.Code == Wire::Input && Second.Code == Wire::Input;
    const bool IsDiagonal = OnInputs && First.B == Second.B;
    SmallVector<TracedWord, 2> Sources;
    if (W.Code == Wire::And && N.Op == NodeOp::And && OnInputs)
      Sources = {N.A.rotated(Word.rotation()), N.B.rotated(Word.rotation())};
    else if (!W.isOverAField() ||
             !findSources(Word.node(), W.arity(),
                          IsDiagonal ? Made.DiagonalSteps : Made.Steps,
                          Sources))
      return {};
    if (!OnInputs)
      return W.arity() == 1 && fits(W.A, Sources[0])
                 ? Ways{{{W.A, Sources[0], true}}}
                 : Ways{};
    const bool Swapped = First.A > Second.A;
    Made.Entrances.push_back(
        {Sources[0], Sources[1], Word.node(), (Swapped ? Second : First).B,
         (Swapped ? First : Second).B, W.isOverAField(), IsDiagonal});
    return Ways(1);
  }

  Ways meet(Goal Next) {
    const auto [Id, Word, AnyRotation] = Next;
    const Wire &W = G->Wires[Id];
    if (!fits(Id, Word))
      return {};
    if (W.Code == Wire::Input) {
      Made.Entrances.push_back({Word, {}, Word.node(), W.B, W.B, true});
      return Ways(1);
    }
    if (Made.Words[Id].node() != 0)
      return Ways(AnyRotation || Made.Words[Id].Ref == Word.Ref ? 1 : 0);
    Made.Words[Id] = Word;
    Taken[Word.node()] = true;
    Bound.push_back(Id);
    if (W.Code == Wire::Random)
      return Ways(1);
    if (W.Code != Wire::Xor)
      return meetProduct(W, Word);

    Ways All;
    const Node &N = Graph[Word.node()];
    for (const auto &[X, Y] : {std::pair(N.A, N.B), std::pair(N.B, N.A)})
      if (N.Op == NodeOp::Xor && fits(W.A, X) && fits(W.B, Y))
        All.push_back({{W.A, X.rotated(Word.rotation()), AnyRotation},
                       {W.B, Y.rotated(Word.rotation()), AnyRotation}});
    return All;
  }

  const Trace &Graph;
  const Users &Uses;
  /// By node.
  const std::vector<unsigned> RealUses;
  std::vector<Shape> Shapes;
  std::vector<bool> Taken;
  /// By random word.
  DenseMap<NodeId, SmallVector<NodeId, 2>> SumsOf;

  const Gadget *G = nullptr;
  const Pattern *Wanted = nullptr;
  Match Made;
  std::vector<WireId> Bound;
  unsigned Choices = 0;
};

} // namespace

NodeId soleOperand(const Trace &Graph, NodeId Id) {
  const Node &N = Graph[Id];
  const NodeId A = Graph.isPublic(N.A) ? 0 : N.A.node();
  const NodeId B = Graph.isPublic(N.B) ? 0 : N.B.node();
  return A == 0 || B == 0 || A == B ? std::max(A, B) : 0;
}

std::vector<Match> matchDescriptions(const Trace &Graph, const Users &Uses) {
  std::vector<Match> All;
  const ArrayRef<Description> Known =
      descriptionsFor(Graph.Asked.Entry.Options);
  if (Known.empty())
    return All;
  Matcher Finder(Graph, Uses);
  for (const Description &Each : Known)
    Finder.findAll(Each, All);
  return All;
}

} // namespace maskpass::verify
