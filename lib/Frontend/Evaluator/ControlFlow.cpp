//===- ControlFlow.cpp - Functions, blocks and branches -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Blocks run in reverse post-order, with each loop as one step. A branch
/// on a constant is followed, one on a public value splits the path, and one on
/// a secret runs both arms and selects between their results.
///
///   if (k & 1)        -->   t = k & 1
///     *p = a;               store (t ? a : load p), p

#include "ControlFlow.h"
#include "Evaluator/Loops.h"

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

std::optional<Datum> ControlFlow::runFunction(llvm::Function &Callee,
                                              ArrayRef<Datum> Args,
                                              const Instruction *Site) {
  const unsigned Path =
      Paths
          .try_emplace({Stack.Top ? Stack.Top->Path : 0, Site},
                       Paths.size() + 1)
          .first->second;
  const LocId Caller = B.Loc;
  Frame Run = {Callee, Try.Facts.bodyOf(Callee), Caller, Path};
  for (auto [Formal, Actual] : zip(Run.Code.Copy->args(), Args))
    Run.Values[&Formal] = Actual;
  const SaveAndRestore Nested(Stack.Top, &Run);
  Try.CallStack.push_back(&Callee);
  Scope Whole;
  Whole.Inside[0].push_back(Branches.leave());
  runScope(Whole);
  Try.CallStack.pop_back();
  B.Loc = Caller;
  if (Try.stopped() || Whole.Outside.empty())
    return std::nullopt;

  std::vector<Arrival> &Returns = Whole.Outside.begin()->second;
  for (Arrival &Return : Returns)
    for (ObjectId Local : Run.Locals)
      Return.Held.Objects.erase(Local);
  Arrival End =
      Branches.join(std::move(Returns), widthsOf(Callee.getReturnType()));
  Datum Result(ArrayRef<Word>(End.Words));
  Branches.enter(std::move(End));
  for (ObjectId Local : Run.Locals)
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
  for (const Instruction &I : Block) {
    if (isa<PHINode>(I))
      continue;
    Stack.locate(I);
    if (Try.stopped() || I.isTerminator())
      break;
    std::optional<Datum> Result = Steps.execute(I);
    if (!Result)
      return;
    for (Word &Part : *Result)
      if (const auto Always =
              Part.Ptr ? std::nullopt : W.Counted.constant(Part.V))
        Part.V = B.constant(*Always);
    if (!Result->empty())
      Stack.Top->Values[&I] = std::move(*Result);
  }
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
  if (!Join || !rejoins(I, *Join, Stack.Top->Code.Loops))
    return W.failOn(Test, S.Loop
                              ? "a loop's bound or exit depends on a secret; "
                                "loop a public number of times and choose "
                                "with ?:, or test mask_declassify(...)"
                              : Unbalanced);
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
  const Datum Chosen = Pointers.choose(Test, Results[0], Results[1]);
  route(Rank, Branches.leave({Chosen.begin(), Chosen.end()}), S);
}

} // namespace maskpass
