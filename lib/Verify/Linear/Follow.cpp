//===- Follow.cpp - Follows the masks through one segment -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Each node gets a Sum, which is held until its last use. A probe is
/// decided as soon as both its words are there.
///
/// A node that makes masks be spent waits while others can go on, so that both
/// shares of a sharing are there when it comes to that:
///
///   x1 ^= r
///   y1 = x1 & p       waits, since p is not known
///   x0 ^= r
///   y0 = x0 & p       waits; then r is spent, and both go on

#include "Follow.h"

#include "Masks.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Statistic.h"

#define DEBUG_TYPE "ranks"

STATISTIC(NumProbes, "Probes that were decided by ranks");
STATISTIC(NumSpends, "Times that masks were spent");

using namespace llvm;

namespace maskpass::verify::ranks {
namespace {

// How many nodes may pass one that waits.
constexpr NodeId Window = 256;
constexpr size_t MaxProducts = 16;
// In columns: how many may be added before they are renumbered, from how many
// the outputs give up their masks early, and the limit.
constexpr unsigned Slack = 2048, Crowded = 8192, MaxColumns = 32768;

using StoredShare = std::pair<NodeId, unsigned>;

class Follower {
public:
  Follower(const Trace &Graph, ArrayRef<Probe> Probes, ArrayRef<NodeId> Live,
           Context &Known, Variables &New)
      : Graph(Graph), Probes(Probes), Live(Live), Known(Known), New(New),
        Uses(Graph.size()), Done(Graph.size()), FirstProbe(Graph.size(), End),
        NextProbe(Probes.size()), Needed(Known.Columns) {
    countUses();
    sortStores();
  }

  Followed run() {
    for (NodeId Id = 0; Id < Graph.size(); ++Id) {
      if (Uses[Id] != 0 && !tryToEvaluate(Id))
        Waiting.push_back(Id);
      while (!Waiting.empty() && Waiting.front() + Window <= Id)
        evaluateFirstWaiting();
      if (!Passed.empty() && Passed.front().first + 2 * Window <= Id)
        takeForShares(Id - Window, /*WithOutputs=*/false);
      if (Known.Columns > 2 * Needed + Slack && !renumber(Id))
        return {{}, {}, {}, {}, {}, true};
    }
    while (!Waiting.empty())
      evaluateFirstWaiting();
    takeForShares(Graph.size(), /*WithOutputs=*/true);
    for (const Output &Out : Graph.Outputs)
      Result.Stale.push_back(!isFresh(Out));
    for (const NodeId Id : Live)
      Result.Live.push_back(meaningOf(Id));
    return std::move(Result);
  }

private:
  static constexpr uint32_t End = ~0u;

  bool isLeaf(const Node &N) const {
    return N.Support == 0 || N.Op <= NodeOp::Random;
  }

  void waitFor(NodeId Id, uint32_t ProbeIndex) {
    NextProbe[ProbeIndex] = std::exchange(FirstProbe[Id], ProbeIndex);
  }

  void countUses() {
    for (const auto &[Index, P] : enumerate(Probes)) {
      ++Uses[P.Newer.node()];
      ++Uses[P.Older.node()];
      waitFor(P.time(), Index);
    }
    for (const NodeId Id : concat<const NodeId>(Live, Graph.Revealed))
      ++Uses[Id];
    for (const auto &[Id, Index] : Graph.StoredShares)
      ++Uses[Id];
    for (const Output &Out : Graph.Outputs)
      ++Uses[Out.Shares[1].node()];
    Revealed.insert(Graph.Revealed.begin(), Graph.Revealed.end());
    ++Uses[0];
    for (NodeId Id = Graph.size() - 1; Id > 0; --Id)
      if (Uses[Id] != 0 && !isLeaf(Graph[Id])) {
        ++Uses[Graph[Id].A.node()];
        ++Uses[Graph[Id].B.node()];
      }
  }

  /// Outputs may share their masks with words that gates still read, so they
  /// keep them for as long as they can.
  void sortStores() {
    std::vector<StoredShare> All = Graph.StoredShares;
    sort(All);
    DenseSet<NodeId> IsStored, InOutput;
    for (const auto &[Id, Index] : All)
      IsStored.insert(Id);
    SmallVector<NodeId> Parts;
    for (const Output &Out : Graph.Outputs)
      for (const TracedWord W : Out.Shares)
        Parts.push_back(W.node());
    while (!Parts.empty())
      if (const NodeId Id = Parts.pop_back_val(); InOutput.insert(Id).second &&
                                                  !IsStored.contains(Id) &&
                                                  !isLeaf(Graph[Id]))
        Parts.append({Graph[Id].A.node(), Graph[Id].B.node()});
    for (const StoredShare &Each : All)
      (InOutput.contains(Each.first) ? Final : Passed).push_back(Each);
  }

  /// A random word gets its masks when it is first read, so that they are the
  /// newest.
  Sum &sumOf(NodeId Id) {
    const auto [Entry, IsNew] = Held.try_emplace(Id);
    if (IsNew) {
      assert(Graph[Id].Op == NodeOp::Random && "it was released too early");
      Bits Masks;
      for (Bit &Each : Masks)
        Each = New.mask(Known.Columns++);
      Entry->second.Linear = Word(std::move(Masks));
    }
    return Entry->second;
  }

  Sum sumOf(TracedWord W) {
    Sum Turned = sumOf(W.node()).rotated(W.rotation());
    Turned.Linear = Turned.Linear.flipped(W.Flip);
    return Turned;
  }

  void release(NodeId Id) {
    if (--Uses[Id] == 0)
      Held.erase(Id);
  }

  /// Those of the nodes First come first.
  SmallVector<Word *> heldWords(ArrayRef<NodeId> First = {}) {
    SmallVector<Word *> All;
    for (const NodeId Id : First)
      sumOf(Id).appendWords(All);
    for (auto &[Id, S] : Held)
      S.appendWords(All);
    Known.appendWords(All);
    return All;
  }

  /// Spends the masks of their factors, and if Wholly their own too.
  void spendMasksOf(ArrayRef<NodeId> Nodes, bool Wholly) {
    std::vector<Bit> Spent;
    for (const NodeId Id : Nodes) {
      const Sum &S = sumOf(Id);
      if (Wholly)
        appendMaskedBits(S.Linear, Spent);
      for (const std::array<Word, 2> &Product : S.Products)
        for (const Word &Factor : Product)
          appendMaskedBits(Factor, Spent);
    }
    if (Spent.empty())
      return;
    ++NumSpends;
    spend(Spent, heldWords(Nodes), New, &Uniform);
    for (auto &[Id, S] : Held)
      S.simplify(New);
  }

  /// For the stored shares before node Limit, which must all be evaluated.
  void takeForShares(NodeId Limit, bool WithOutputs) {
    std::vector<StoredShare> Taken;
    for (std::deque<StoredShare> *From : {&Final, &Passed})
      for (; (WithOutputs || From == &Passed) && !From->empty() &&
             From->front().first < Limit;
           From->pop_front())
        Taken.push_back(From->front());
    if (Known.Symmetric) {
      std::vector<Bit> Second;
      for (const auto &[Id, Index] : Taken)
        if (Index == 1 && (sumOf(Id).shares() & OfShare0) != 0)
          appendMaskedBits(sumOf(Id).Linear, Second);
      if (!Second.empty())
        absorb(Second, heldWords());
    }
    spendMasksOf(to_vector(make_first_range(Taken)), /*Wholly=*/true);
    for (const auto &[Id, Index] : Taken) {
      const Sum &S = sumOf(Id);
      if (!S.isPlain() || (S.shares() & ~(1u << Index)) != 0)
        Result.NoShares.emplace_back(Id, Index);
      release(Id);
    }
  }

  /// False if too many are left.
  bool renumber(NodeId Now) {
    Known.Columns = renumberMasks(heldWords());
    if (Known.Columns > Crowded && Now > Window) {
      takeForShares(Now - Window, /*WithOutputs=*/true);
      Known.Columns = renumberMasks(heldWords());
    }
    Needed = Known.Columns;
    return Needed <= MaxColumns;
  }

  bool mayBeRecent(const Node &N) const {
    return N.Op == NodeOp::Carried && Graph.Carried[N.A.Flip].MayBeRecent;
  }

  /// Whether it applies to its operands a function that is not known.
  bool isUnknownFunction(const Node &N) const {
    const auto IsUnknown = [&](TracedWord W) {
      return Graph.isPublic(W) && !Graph.isKnown(W);
    };
    return N.isOpaque() ||
           (N.Op == NodeOp::And && (IsUnknown(N.A) || IsUnknown(N.B)));
  }

  bool mustSpend(NodeId Id) {
    const Node &N = Graph[Id];
    if (mayBeRecent(N))
      return (!Passed.empty() && Passed.front().first < Id) ||
             (!Final.empty() && Final.front().first < Id);
    if (isLeaf(N) || N.Op == NodeOp::Move)
      return false;
    const Sum &A = sumOf(N.A.node()), &B = sumOf(N.B.node());
    const size_t Products = A.Products.size() + B.Products.size();
    if (isUnknownFunction(N))
      return Products != 0 || (A.Linear.masked() | B.Linear.masked()) != 0;
    if (N.Op == NodeOp::Xor)
      return Products > MaxProducts;
    return Products != 0 && !Graph.isKnown(N.A) && !Graph.isKnown(N.B);
  }

  bool tryToEvaluate(NodeId Id) {
    const Node &N = Graph[Id];
    if ((!isLeaf(N) && !(Done[N.A.node()] && Done[N.B.node()])) ||
        mustSpend(Id))
      return false;
    evaluate(Id);
    return true;
  }

  void evaluateFirstWaiting() {
    const NodeId Id = Waiting.front();
    const Node &N = Graph[Id];
    if (mayBeRecent(N))
      takeForShares(Id, /*WithOutputs=*/true);
    else if (mustSpend(Id))
      spendMasksOf({N.A.node(), N.B.node()}, isUnknownFunction(N));
    evaluate(Id);
    std::vector<NodeId> Left;
    for (const NodeId Next : drop_begin(Waiting))
      if (!tryToEvaluate(Next))
        Left.push_back(Next);
    Waiting = std::move(Left);
  }

  Sum leaf(const Node &N) {
    const Word Public = newWord(N.Unsettled, 0, New)
                            .flipped(N.Value & ~(N.Support | N.Unsettled));
    if (N.Support == 0)
      return Sum::of(Public);
    if (N.Op == NodeOp::Input)
      return Sum::of(newWord(~0u, 1u << N.B.Flip, New));
    Sum Recalled = Known.recall(Graph.Carried[N.A.Flip].Means, N.Support, New);
    if (Recalled.isLinear())
      Recalled.Linear = Recalled.Linear ^ Public;
    return Recalled;
  }

  Sum compute(const Node &N) {
    Sum A = sumOf(N.A), B = sumOf(N.B);
    const unsigned Shares = A.shares() | B.shares();
    if (A.Blurred != Blur::None || B.Blurred != Blur::None)
      return Sum::blurred((Shares & OfShare0) != 0 ? Blur::Anything
                                                   : Blur::OfMasks);
    Sum Made;
    switch (N.Op) {
    case NodeOp::Move:
      return A.moved(Graph.Moves[N.B.Flip], New);
    case NodeOp::Xor:
      A.add(B, New);
      return A;
    case NodeOp::And:
      if (Graph.isKnown(N.A))
        return B.moved(Graph.Moves[Graph.Moves.mask(Graph.value(N.A))], New);
      if (Graph.isKnown(N.B))
        return A.moved(Graph.Moves[Graph.Moves.mask(Graph.value(N.B))], New);
      assert(A.isLinear() && B.isLinear());
      Made.addProduct(A.Linear, B.Linear, New);
      return Made;
    default:
      assert(A.isPlain() && B.isPlain());
      return Sum::of(newWord(~0u, Shares, New).only(N.Support | N.Unsettled));
    }
  }

  void evaluate(NodeId Id) {
    const Node &N = Graph[Id];
    if (N.Op != NodeOp::Random)
      Held.emplace(Id, isLeaf(N) ? leaf(N) : compute(N));
    Done.set(Id);
    ++Uses[Id];
    if (Revealed.contains(Id)) {
      if (!isSecretAlone(sumOf(Id)))
        Result.StillMasked.push_back(Id);
      release(Id);
    }
    decideProbesOn(Id);
    release(Id);
    if (!isLeaf(N)) {
      release(N.A.node());
      release(N.B.node());
    }
  }

  static bool isSecretAlone(const Sum &S) {
    return S.isPlain() && all_of(seq(32u), [&](unsigned Index) {
             const unsigned Shares = S.Linear[Index].Short.shares();
             return Shares == 0 || Shares == OfBothShares;
           });
  }

  void decideProbesOn(NodeId Id) {
    // Several sources see the same pair.
    SmallDenseMap<uint32_t, bool, 8> Verdicts;
    for (uint32_t Next = FirstProbe[Id]; Next != End;) {
      const uint32_t Index = std::exchange(Next, NextProbe[Next]);
      TracedWord Own = Probes[Index].Newer, Other = Probes[Index].Older;
      if (Own.node() != Id)
        std::swap(Own, Other);
      if (!Done[Other.node()]) {
        waitFor(Other.node(), Index);
        continue;
      }
      Other = Other.rotated(-Own.rotation());
      const auto [Verdict, IsNew] = Verdicts.try_emplace(Other.Ref);
      if (IsNew)
        Verdict->second = mayMeet(Id, Other);
      if (!Verdict->second)
        Result.Open.push_back(Probes[Index]);
      release(Id);
      release(Other.node());
    }
  }

  /// The word of which Id is a function, with public words alone.
  NodeId sourceOf(NodeId Id) const {
    for (unsigned Steps = 0; Steps < 8 && !isLeaf(Graph[Id]); ++Steps) {
      const Node &N = Graph[Id];
      if (!Graph.isPublic(N.A) && !Graph.isPublic(N.B))
        break;
      Id = (Graph.isPublic(N.A) ? N.B : N.A).node();
    }
    return Id;
  }

  /// Id has just been evaluated, so its operands are still held.
  bool mayMeet(NodeId Id, TracedWord Other) {
    ++NumProbes;
    // A random word that nothing has read hides any other.
    if (Id != Other.node() && (!Held.count(Id) || !Held.count(Other.node())))
      return true;
    if (isHarmless(sumOf(Id), sumOf(Other)))
      return true;

    // What follows takes it that older words are harmless. They have probes of
    // their own, unless they are Passing.
    const NodeId Source = sourceOf(Id);
    if (!Graph[Source].Passing &&
        (Graph.isPublic(Other) ? Source != Id
                               : Source == sourceOf(Other.node())))
      return true;
    // A partial sum, and the next one: both are functions of it and one term.
    const Node &N = Graph[Id];
    if (N.Op != NodeOp::Xor || isLeaf(N) || N.Passing || Other.node() == 0 ||
        (N.A.node() != Other.node() && N.B.node() != Other.node()))
      return false;
    const NodeId Term = (N.A.node() == Other.node() ? N.B : N.A).node();
    return isUniformBeside(sumOf(Other.node()), sumOf(Term));
  }

  /// Each bit of share 1 must be another of the masks that were spent.
  bool isFresh(const Output &Out) {
    const Sum Share = sumOf(Out.Shares[1]);
    bool Fresh = Share.isPlain();
    for (uint32_t Left = Out.Written; Left != 0; Left &= Left - 1)
      Fresh &= Uniform.erase(Share.Linear[countr_zero(Left)].Short.Rest);
    return Fresh;
  }

  Meaning meaningOf(NodeId Id) {
    const Node &N = Graph[Id];
    const Sum &S = sumOf(Id);
    if (N.Op == NodeOp::Carried && !S.isPlain())
      return Graph.Carried[N.A.Flip].Means;
    return Known.remember(S);
  }

  const Trace &Graph;
  const ArrayRef<Probe> Probes;
  const ArrayRef<NodeId> Live;
  Context &Known;
  Variables &New;

  std::vector<uint32_t> Uses;
  BitVector Done;
  std::map<NodeId, Sum> Held;
  std::vector<NodeId> Waiting;
  /// By node, a list of the probes that wait for it.
  std::vector<uint32_t> FirstProbe, NextProbe;
  DenseSet<NodeId> Revealed;
  /// The stored shares that still have their masks: outputs, and the others.
  std::deque<StoredShare> Final, Passed;
  /// See spend().
  DenseSet<uint64_t> Uniform;
  /// The columns after the last renumbering.
  unsigned Needed;
  Followed Result;
};

} // namespace

Followed followMasks(const Trace &Graph, ArrayRef<Probe> Probes,
                     ArrayRef<NodeId> Live, Context &Known, Variables &New) {
  assert(Graph.shares() == 2);
  return Follower(Graph, Probes, Live, Known, New).run();
}

} // namespace maskpass::verify::ranks
