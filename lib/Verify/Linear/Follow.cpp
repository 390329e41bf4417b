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
///
/// Where both shares take on products, the readers of a result wait in the same
/// way, until it has used its OneTimePad. That is done as late as can be, and
/// first for the pads that no other word has any more. So the gates are taken
/// in an order in which their argument holds, whatever the machine's is.

#include "Follow.h"

#include "Masks.h"
#include "OneTimePad.h"
#include "Results.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Statistic.h"

#define DEBUG_TYPE "ranks"

STATISTIC(NumProbes, "Probes that were decided by ranks");
STATISTIC(NumPads, "One-time pads that were used");
STATISTIC(NumSpends, "Times that masks were spent");

using namespace llvm;

namespace maskpass::verify::ranks {
namespace {

// How many nodes may pass one that waits.
constexpr NodeId Window = 2048;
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
        Uses(Graph.size()), Reads(Graph.size()), Done(Graph.size()),
        FirstProbe(Graph.size(), End), NextProbe(Probes.size()),
        Needed(Known.Columns) {
    if (Known.Symmetric)
      Guessed = guessResults(Graph, Known);
    sortStores();
    countUses();
    recallWords();
  }

  Followed run() {
    for (NodeId Id = 0; Id < Graph.size(); ++Id) {
      if (Uses[Id] != 0 && !tryToEvaluate(Id))
        Waiting.push_back(Id);
      while (!Waiting.empty() && Waiting.front() + Window <= Id)
        unblock();
      if (!Passed.empty() && Passed.front().first + 2 * Window <= Id)
        takeForShares(Id - Window, /*WithOutputs=*/false);
      if (Known.Columns > 2 * Needed + Slack && !renumber(Id))
        return {{}, {}, {}, {}, {}, true};
    }
    while (!Waiting.empty())
      unblock();
    while (!Ready.empty())
      useSomePads();
    takeForShares(Graph.size(), /*WithOutputs=*/true);
    for (const Output &Out : Graph.Outputs)
      Result.Stale.push_back(!isFresh(Out));
    if (Known.Forgets)
      forgetMasks();
    for (const NodeId Id : Live) {
      sumOf(Id).simplify(New);
      Result.Live.push_back(Known.remember(sumOf(Id)));
    }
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
    for (const auto &[Id, Index] : concat<StoredShare>(Final, Passed)) {
      ++Uses[Id];
      ++Reads[Id];
    }
    for (const ResultShares &Each : Guessed.Results)
      for (const NodeId Id : Each.Shares) {
        ++Uses[Id];
        Unpadded[Id] = &Each;
      }
    for (const Output &Out : Graph.Outputs)
      ++Uses[Out.Shares[1].node()];
    Revealed.insert(Graph.Revealed.begin(), Graph.Revealed.end());
    ++Uses[0];
    for (NodeId Id = Graph.size() - 1; Id > 0; --Id)
      if (Uses[Id] != 0 && !isLeaf(Graph[Id]))
        for (const TracedWord Operand : {Graph[Id].A, Graph[Id].B}) {
          ++Uses[Operand.node()];
          ++Reads[Operand.node()];
        }
    // What nothing here has read was computed for a later segment.
    for (const NodeId Id : Live)
      Reads[Id] = std::max(Reads[Id], 1u);
  }

  /// From here on Held has all the masks that will be seen again.
  void recallWords() {
    for (NodeId Id = 1; Id < Graph.size(); ++Id)
      if (const Node &N = Graph[Id]; Uses[Id] != 0 && N.Op == NodeOp::Carried &&
                                     Known.find(Graph.Carried[N.A.Flip].Means))
        Held.emplace(Id, leaf(N));
    Known.Words.clear();
  }

  /// As a word of memory is from narrow stores.
  bool isPutTogether(const Node &N) const {
    return !isLeaf(N) && (N.Op == NodeOp::Move ||
                          (N.Op == NodeOp::Xor && Graph.disjoint(N.A, N.B)));
  }

  /// Outputs may share their masks with words that gates still read, so they
  /// keep them for as long as they can.
  void sortStores() {
    std::vector<StoredShare> All = Graph.StoredShares;
    SmallVector<NodeId> Parts;
    for (const Output &Out : Graph.Outputs)
      for (const auto &[Index, W] : enumerate(Out.Shares)) {
        All.emplace_back(W.node(), Index);
        Parts.push_back(W.node());
      }
    sort(All);
    All.erase(std::unique(All.begin(), All.end()), All.end());
    DenseSet<NodeId> InOutput;
    while (!Parts.empty())
      if (const NodeId Id = Parts.pop_back_val();
          InOutput.insert(Id).second && isPutTogether(Graph[Id]))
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
    return All;
  }

  /// Even those without masks, which its OneTimePad may cancel in other words.
  bool keepsProducts(NodeId Id) const {
    return Known.Symmetric && Guessed.InResult[Id];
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
    if (!Spent.empty()) {
      ++NumSpends;
      spend(Spent, heldWords(Nodes), New, &Uniform);
      for (auto &[Id, S] : Held)
        if (!keepsProducts(Id))
          S.simplify(New);
    }
    for (const NodeId Id : Nodes)
      sumOf(Id).simplify(New);
  }

  /// For the stored shares before node Limit, which must all be evaluated.
  void takeForShares(NodeId Limit, bool WithOutputs) {
    const auto LacksPad = [&](const StoredShare &Each) {
      return Each.first < Limit && Unpadded.contains(Each.first);
    };
    while (!Ready.empty() && (any_of(Passed, LacksPad) ||
                              (WithOutputs && any_of(Final, LacksPad)))) {
      useSomePads();
      retryWaiting();
    }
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
      --Reads[Id];
      release(Id);
    }
  }

  /// The newest shares come first, since older ones are likely to be dead.
  void forgetMasks() {
    SmallVector<NodeId> Shares;
    copy_if(Live, std::back_inserter(Shares), [&](NodeId Id) {
      return sumOf(Id).isLinear() && Guessed.Sides[Id] % OfBothShares != 0;
    });
    sort(Shares, std::greater<>());
    std::vector<Bit> Second;
    for (const NodeId Id : Shares)
      if (Guessed.Sides[Id] == OfShare1 && (sumOf(Id).shares() & OfShare0) != 0)
        appendMaskedBits(sumOf(Id).Linear, Second);
    if (!Second.empty())
      absorb(Second, heldWords());
    spendMasksOf(Shares, /*Wholly=*/true);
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

  /// The result for whose pad an operand waits, if any.
  const ResultShares *awaitedBy(const Node &N) const {
    if (isLeaf(N))
      return nullptr;
    const ResultShares *First = Unpadded.lookup(N.A.node());
    return First ? First : Unpadded.lookup(N.B.node());
  }

  /// It has used its pad, or is to go without.
  void settle(const ResultShares &Each) {
    erase(Ready, &Each);
    for (const NodeId Id : Each.Shares) {
      Unpadded.erase(Id);
      release(Id);
    }
  }

  /// How much the other words that have a pad would lose by its use.
  enum class Harm : uint8_t { None, ToProbes, ToOperands };

  /// Uses the pad, unless that does more harm than Allowed.
  bool tryPad(const ResultShares &Each, Harm Allowed) {
    OneTimePad Pad(sumOf(Each.Shares[0]), sumOf(Each.Shares[1]), Each.Rotation);
    if (!Pad.fits())
      return false;
    SmallVector<Sum *> Others;
    for (auto &[Id, S] : Held) {
      if (is_contained(Each.Shares, Id) || !Pad.isIn(S))
        continue;
      if ((isOperand(Id) ? Harm::ToOperands : Harm::ToProbes) > Allowed)
        return false;
      Others.push_back(&S);
    }
    NumPads += Pad.use(Others, New);
    settle(Each);
    return true;
  }

  bool isOperand(NodeId Id) const {
    return Reads[Id] != 0 || Unpadded.contains(Id);
  }

  bool tryCleanPads() {
    const std::vector<const ResultShares *> All = Ready;
    return count_if(All, [&](const ResultShares *Each) {
             return tryPad(*Each, Harm::None);
           }) != 0;
  }

  /// The words that are numbered first have no other word's masks.
  void numberPadsFirst() {
    SmallVector<Word *> All;
    for (const ResultShares *Each : Ready)
      All.push_back(&sumOf(Each->Shares[1]).Linear);
    const auto RankOf = [&](NodeId Id, const Sum &S) {
      return isOperand(Id) ? 0 : S.isLinear() && Guessed.Sides[Id] != 0 ? 1 : 2;
    };
    for (const int Rank : {0, 1, 2})
      for (auto &[Id, S] : Held)
        if (RankOf(Id, S) == Rank)
          S.appendWords(All);
    Known.Columns = renumberMasks(All);
  }

  /// Settles at least one of Ready.
  void useSomePads() {
    if (tryCleanPads())
      return;
    numberPadsFirst();
    if (tryCleanPads())
      return;
    for (const Harm Allowed : {Harm::ToProbes, Harm::ToOperands})
      for (const ResultShares *Each : Ready)
        if (tryPad(*Each, Allowed))
          return;
    settle(*Ready.front());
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
    if (isUnknownFunction(Graph, N))
      return Products != 0 || (A.Linear.masked() | B.Linear.masked()) != 0;
    if (N.Op == NodeOp::Xor)
      return Products > MaxProducts;
    return Products != 0 && !Graph.isKnown(N.A) && !Graph.isKnown(N.B);
  }

  bool tryToEvaluate(NodeId Id) {
    const Node &N = Graph[Id];
    if ((!isLeaf(N) && !(Done[N.A.node()] && Done[N.B.node()])) ||
        awaitedBy(N) || mustSpend(Id))
      return false;
    evaluate(Id);
    return true;
  }

  void retryWaiting() {
    erase_if(Waiting, [&](NodeId Id) { return tryToEvaluate(Id); });
  }

  /// Takes a step towards evaluating the first node that waits.
  void unblock() {
    const NodeId Id = Waiting.front();
    const Node &N = Graph[Id];
    if (const ResultShares *Awaited = awaitedBy(N)) {
      if (Ready.empty())
        settle(*Awaited);
      else
        useSomePads();
    } else if (mayBeRecent(N)) {
      takeForShares(Id, /*WithOutputs=*/true);
    } else {
      spendMasksOf({N.A.node(), N.B.node()}, isUnknownFunction(Graph, N));
    }
    retryWaiting();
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
      return A.moved(Graph.Moves[N.B.Flip]);
    case NodeOp::Xor:
      A.add(B);
      return A;
    case NodeOp::And:
      if (Graph.isKnown(N.A))
        return B.moved(Graph.Moves[Graph.Moves.mask(Graph.value(N.A))]);
      if (Graph.isKnown(N.B))
        return A.moved(Graph.Moves[Graph.Moves.mask(Graph.value(N.B))]);
      assert(A.isLinear() && B.isLinear());
      Made.addProduct(A.Linear, B.Linear);
      return Made;
    default:
      assert(A.isPlain() && B.isPlain());
      return Sum::of(newWord(~0u, Shares, New).only(N.Support | N.Unsettled));
    }
  }

  void evaluate(NodeId Id) {
    const Node &N = Graph[Id];
    if (N.Op != NodeOp::Random && !Held.count(Id)) {
      Sum Made = isLeaf(N) ? leaf(N) : compute(N);
      if (!keepsProducts(Id))
        Made.simplify(New);
      Held.emplace(Id, std::move(Made));
    }
    Done.set(Id);
    ++Uses[Id];
    if (Revealed.contains(Id)) {
      if (!isSecretAlone(sumOf(Id)))
        Result.StillMasked.push_back(Id);
      release(Id);
    }
    decideProbesOn(Id);
    if (Known.Symmetric && N.Op == NodeOp::Xor && !isLeaf(N))
      noteShare(Id);
    release(Id);
    if (!isLeaf(N))
      for (const TracedWord Operand : {N.A, N.B}) {
        --Reads[Operand.node()];
        release(Operand.node());
      }
  }

  /// Share 1 is kept free of the variables of share 0, which it takes on in a
  /// product of words without masks.
  void noteShare(NodeId Id) {
    const Sum &S = sumOf(Id);
    if (const ResultShares *Own = Unpadded.lookup(Id)) {
      if (Done[Own->Shares[0]] && Done[Own->Shares[1]])
        Ready.push_back(Own);
    } else if (Guessed.Sides[Id] == OfShare1 && S.isLinear() && !S.isPlain() &&
               (S.shares() & OfShare0) != 0 &&
               (Graph[Graph[Id].A.node()].Op == NodeOp::And ||
                Graph[Graph[Id].B.node()].Op == NodeOp::And ||
                Guessed.Sides[Graph[Id].A.node()] !=
                    Guessed.Sides[Graph[Id].B.node()])) {
      std::vector<Bit> Taken;
      appendMaskedBits(S.Linear, Taken);
      absorb(Taken, heldWords());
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
    const Sum &Own = sumOf(Id);
    Sum Both = sumOf(Other);
    if (isHarmless(Own, Both))
      return true;
    if (!Own.Products.empty() && !Both.Products.empty()) {
      Both.add(Own);
      if (isHarmless(Both))
        return true;
    }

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
    // A public value needs no mask.
    for (uint32_t Left = Out.Written & (Graph.support(Out.Shares[0]) |
                                        Graph.support(Out.Shares[1]));
         Left != 0; Left &= Left - 1)
      Fresh &= Uniform.erase(Share.Linear[countr_zero(Left)].Short.Rest);
    return Fresh;
  }

  const Trace &Graph;
  const ArrayRef<Probe> Probes;
  const ArrayRef<NodeId> Live;
  Context &Known;
  Variables &New;

  /// By node: all that still needs it, and of that the operations and stores.
  std::vector<uint32_t> Uses, Reads;
  BitVector Done;
  std::map<NodeId, Sum> Held;
  std::vector<NodeId> Waiting;
  /// By node, a list of the probes that wait for it.
  std::vector<uint32_t> FirstProbe, NextProbe;
  DenseSet<NodeId> Revealed;
  /// The stored shares that still have their masks: outputs, and the others.
  std::deque<StoredShare> Final, Passed;
  /// Only if the context is symmetric.
  Guesses Guessed;
  /// The results that have not used their pads: by share, and those of which
  /// both shares are there.
  DenseMap<NodeId, const ResultShares *> Unpadded;
  std::vector<const ResultShares *> Ready;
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
