//===- ControlFlow.cpp - Functions, blocks and branches -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Blocks run in reverse post-order, with each loop as one step. A branch
/// on a constant is followed, one on a public value splits the path, and one on
/// a secret runs both arms and selects between their results.
///
///   if (k & 1)        -->   t = k & 1
///     *p = a;               store (t ? a : load p), p
///
/// If a secret leaves a loop, the function is reshaped (SecretExits.cpp), and
/// this run of it starts again. Other calls of it keep their early exit.

#include "ControlFlow.h"
#include "Evaluator/Loops.h"
#include "Memory/SecretOffsets.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace maskpass {
namespace {

constexpr uint64_t MostSteps = 20'000'000;
constexpr size_t MostValues = 2'000'000;

/// Whether every path from Branch reaches Join within one pass of its loop.
bool rejoins(const BranchInst &Branch, const BasicBlock &Join,
             const LoopInfo &Loops) {
  const Loop *L = Loops.getLoopFor(Branch.getParent());
  SmallVector<const BasicBlock *> Work(successors(&Branch));
  SmallPtrSet<const BasicBlock *, 16> Seen;
  while (!Work.empty()) {
    const BasicBlock *Block = Work.pop_back_val();
    if (L && (Block == L->getHeader() || !L->contains(Block)))
      return false;
    if (Block != &Join && Seen.insert(Block).second)
      append_range(Work, successors(Block));
  }
  return Loops.getLoopFor(&Join) == L;
}

} // namespace

/// Gives the paths that return.
Waiting ControlFlow::runBody(Frame &Run, ArrayRef<Datum> Args, Arrival Start) {
  for (auto [Formal, Actual] : zip(Run.Code.Copy->args(), Args))
    Run.Values[&Formal] = Actual;
  const SaveAndRestore Nested(Stack.Top, &Run);
  Try.CallStack.push_back(&Run.Source);
  Scope Whole;
  Whole.Inside[0].push_back(std::move(Start));
  runScope(Whole);
  Try.CallStack.pop_back();
  B.Loc = Run.CalledFrom;
  return std::move(Whole.Outside);
}

std::optional<Datum> ControlFlow::runFunction(llvm::Function &Callee,
                                              ArrayRef<Datum> Args,
                                              const Instruction *Site) {
  const unsigned Path =
      Paths
          .try_emplace({Stack.Top ? Stack.Top->Path : 0, Site},
                       Paths.size() + 1)
          .first->second;
  const Body *Code = &Try.Facts.bodyOf(Callee);
  const Loops::Snapshot Before = Looping.snapshot();
  Arrival Start = Branches.leave();
  Waiting Ends;
  std::vector<ObjectId> Locals;
  for (;;) {
    Frame Run = {Callee, *Code, B.Loc, Path};
    Ends = runBody(Run, Args,
                   Code->Loops.empty() ? std::exchange(Start, {}) : Start);
    Locals = std::move(Run.Locals);
    if (!Run.Instead)
      break;
    Code = Run.Instead;
    Try.Restart = false;
    for (ObjectId Local : Locals)
      Cache.release(Local);
    Looping.restore(Before);
  }
  if (Try.stopped() || Ends.empty())
    return std::nullopt;

  std::vector<Arrival> &Returns = Ends.begin()->second;
  for (Arrival &Return : Returns)
    for (ObjectId Local : Locals)
      Return.Held.Objects.erase(Local);
  Arrival End =
      Branches.join(std::move(Returns), widthsOf(Callee.getReturnType()));
  Datum Result(ArrayRef<Word>(End.Words));
  Branches.enter(std::move(End));
  for (ObjectId Local : Locals)
    Cache.release(Local);
  return Result;
}

void ControlFlow::route(unsigned Rank, Arrival Path, Scope &S) {
  const std::vector<const BasicBlock *> &Order = Stack.Top->Code.Order;
  const BasicBlock *To = Rank < Order.size() ? Order[Rank] : nullptr;
  const bool Leaves =
      !To || To == S.Stop ||
      (S.Loop && (To == S.Loop->getHeader() || !S.Loop->contains(To)));
  (Leaves ? S.Outside : S.Inside)[Rank].push_back(std::move(Path));
}

void ControlFlow::runScope(Scope &S) {
  while (!S.Inside.empty() && !Try.stopped()) {
    auto Next = S.Inside.extract(S.Inside.begin());
    const BasicBlock &Block = *Stack.Top->Code.Order[Next.key()];
    Arrival Start = Branches.join(std::move(Next.mapped()), widthsOf(Block));
    const Loop *L = Stack.Top->Code.Loops.getLoopFor(&Block);
    if (L == S.Loop) {
      runBlock(Block, std::move(Start), S);
      continue;
    }
    for (auto &[Rank, Exits] : Looping.runLoop(*L, std::move(Start)))
      for (Arrival &Exit : Exits)
        route(Rank, std::move(Exit), S);
  }
}

void ControlFlow::follow(const BasicBlock &From, const BasicBlock &To,
                         Scope &S) {
  std::vector<Word> Words;
  for (const PHINode &Phi : To.phis())
    append_range(Words, Stack.valueOf(Phi.getIncomingValueForBlock(&From)));
  route(Stack.Top->Code.Rank.lookup(&To), Branches.leave(std::move(Words)), S);
}

Datum ControlFlow::answer(const Instruction &Call, Marker Kind) {
  const Limbs Asked = Stack.limbsOf(Call.getOperand(0));
  if (Kind == Marker::Guard) {
    Branches.require(Asked[0]);
    Branches.MayOverrun |= W.F.constant(Asked[0]) != 1u;
    return {};
  }
  if (Kind == Marker::IsSecret) {
    // These two methods take hardly any table.
    const bool HasTables = W.P.Options.Tables != TableMethod::Rp &&
                           W.P.Options.Tables != TableMethod::Khl;
    return {{B.constant(
        HasTables && any_of(Asked, [&](ValueId V) { return B.isSecret(V); }))}};
  }
  const auto &Entries = *cast<ConstantDataArray>(Call.getOperand(1));
  Table T;
  for (unsigned At = 0; At < Entries.getNumElements(); ++At)
    T.Entries.push_back(Entries.getElementAsInteger(At));
  const ValueId Index = B.mask(Asked[0], T.Entries.size() - 1);
  return {{B.make(Op::Lookup, {Index}, Try.tableOf(std::move(T)))}};
}

/// All but the phis and the terminator. False if the path ends among them.
bool ControlFlow::runInstructions(const BasicBlock &Block) {
  const Forks::Condition Guards(Branches);
  for (const Instruction &I : Block) {
    if (isa<PHINode>(I))
      continue;
    Stack.locate(I);
    if (Try.stopped() || I.isTerminator())
      break;
    const std::optional<Marker> Kind = Try.Facts.markerOf(I);
    std::optional<Datum> Result = Kind ? answer(I, *Kind) : Steps.execute(I);
    if (!Result)
      return false;
    for (Word &Part : *Result)
      if (const auto Always =
              Part.Ptr ? std::nullopt : W.Counted.constant(Part.V))
        Part.V = B.constant(*Always);
    if (!Result->empty())
      Stack.Top->Values[&I] = std::move(*Result);
  }
  return true;
}

void ControlFlow::runBlock(const BasicBlock &Block, Arrival Start, Scope &S) {
  Stack.bindPhis(Block, Start.Words);
  Branches.enter(std::move(Start));
  Try.Steps += Block.size();
  if (!Try.stopped() &&
      (Try.Steps > MostSteps || W.F.Values.size() > MostValues)) {
    Try.Exhausted = true;
    W.fail("this entry is too large to mask; split it, or move its public "
           "work out of it");
  }
  if (!runInstructions(Block))
    return;
  const Instruction *Last = Block.getTerminator();
  if (Try.stopped() || isa<UnreachableInst>(Last))
    return;
  if (const auto *Branch = dyn_cast<BranchInst>(Last))
    return branch(*Branch, S);
  if (!isa<ReturnInst>(Last))
    return W.fail(Twine("masked code cannot use '") + Last->getOpcodeName() +
                  "'; avoid computed gotos, and exceptions (-fno-exceptions)");
  const Datum Result =
      Last->getNumOperands() ? Stack.valueOf(Last->getOperand(0)) : Datum();
  route(Stack.Top->Code.Order.size(),
        Branches.leave({Result.begin(), Result.end()}), S);
}

void ControlFlow::branch(const BranchInst &I, Scope &S) {
  const BasicBlock &From = *I.getParent();
  if (I.isUnconditional())
    return follow(From, *I.getSuccessor(0), S);
  const ValueId Test = Stack.limbsOf(I.getCondition())[0];
  if (const std::optional<uint32_t> Known = W.F.constant(Test))
    return follow(From, *I.getSuccessor(!*Known), S);
  if (B.isSecret(Test))
    return branchOnSecret(I, Test, S);
  if (!S.Loop || !S.Loop->isLoopExiting(&From))
    W.Irregular.push_back({Test, true});
  auto [One, Zero] = Branches.split(Test);
  Branches.enter(std::move(One));
  follow(From, *I.getSuccessor(0), S);
  Branches.enter(std::move(Zero));
  follow(From, *I.getSuccessor(1), S);
}

void ControlFlow::branchOnSecret(const BranchInst &I, ValueId Test, Scope &S) {
  const DomTreeNode *After =
      Stack.Top->Code.PostDominators.getNode(I.getParent())->getIDom();
  const BasicBlock *Join = After ? After->getBlock() : nullptr;
  const char *Unbalanced =
      "branch on a secret where one side does not come back; compute both "
      "sides and choose with ?:, or test mask_declassify(...)";
  if (!Join || !rejoins(I, *Join, Stack.Top->Code.Loops)) {
    if (!S.Loop)
      return W.failOn(Test, Unbalanced);
    Stack.Top->Instead = Try.Facts.reshaped(Stack.Top->Code, I);
    if (Stack.Top->Instead) {
      const std::string Advice = W.Advise(Test, true);
      W.remark("a secret may end this loop, so it runs all its passes" +
               (Advice.empty() ? "" : "; " + Advice));
      return Try.restart();
    }
    return W.failOn(Test,
                    "a loop's bound depends on a secret; give it a public "
                    "bound too, and test that in every pass");
  }

  const LocId Here = B.Loc;
  const unsigned Rank = Stack.Top->Code.Rank.lookup(Join);
  std::array<Datum, 2> Results;
  for (unsigned Side : {0, 1}) {
    B.Loc = Here;
    ValueId Taken = B.withConstant(Op::Xor, Test, Side);
    if (Branches.Predicate != NoValue)
      Taken = B.bitAnd(Branches.Predicate, Taken);
    const SaveAndRestore Under(Branches.Predicate, Taken);
    const SaveAndRestore Since(Branches.PredicateSince, Objects.Clock);
    Scope Arm = {S.Loop, Join, {}, {}};
    follow(*I.getParent(), *I.getSuccessor(Side), Arm);
    runScope(Arm);
    B.Loc = Here;
    if (Try.stopped() || !Arm.Outside.count(Rank))
      return W.failOn(Test, Unbalanced);
    Arrival End = Branches.join(std::move(Arm.Outside[Rank]), widthsOf(*Join));
    Results[Side] = Datum(ArrayRef<Word>(End.Words));
    Branches.enter(std::move(End));
  }
  const Datum Chosen = chooseWithin(*this, Test, Results[0], Results[1]);
  route(Rank, Branches.leave({Chosen.begin(), Chosen.end()}), S);
}

} // namespace maskpass
