//===- SecretExits.cpp - Loops that a secret may leave early --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The loop runs on to its public end. A flag records that it was left,
/// and guards every later store. What the exit hands on is put aside:
///
///   for (i = 0; i < n; i++)          live = 1, saved = 0;
///     if (a[i] != b[i])              for (i = 0; i < n; i++)
///       return a[i] - b[i];    -->     if (a[i] != b[i]) {
///   return 0;                            saved ^= live ? a[i] - b[i] : 0;
///                                        live = 0;
///                                      }
///                                    return live ? 0 : saved;
///
/// Variables are not guarded, so the counters stay public. An exit from several
/// loops takes a step for each: the test of the inner flag is a secret exit of
/// the next loop.
#include "Module/ModuleFacts.h"
#include "maskpass/Frontend/Annotations.h"

#include "llvm/ADT/SetVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace maskpass {
namespace {

/// The blocks that a pass of L can come to from Start, short of Barrier.
SmallSetVector<BasicBlock *, 16> restOfPass(BasicBlock &Start, const Loop &L,
                                            const BasicBlock *Barrier) {
  SmallSetVector<BasicBlock *, 16> Reached;
  Reached.insert(&Start);
  for (size_t Next = 0; Next < Reached.size(); ++Next)
    for (BasicBlock *To : successors(Reached[Next]))
      if (To != Barrier && To != L.getHeader() && L.contains(To))
        Reached.insert(To);
  return Reached;
}

/// A branch out of L at Start, or before the ways from Start meet again.
BranchInst *firstExit(BasicBlock &Start, const Loop &L) {
  for (BasicBlock *Block : restOfPass(Start, L, nullptr)) {
    // Every way to the end of the pass goes through such a block.
    if (Block != &Start &&
        !restOfPass(Start, L, Block).contains(L.getLoopLatch()))
      for (BasicBlock *Before : restOfPass(Start, L, Block))
        if (L.isLoopExiting(Before))
          return dyn_cast<BranchInst>(Before->getTerminator());
  }
  return L.isLoopExiting(&Start) ? dyn_cast<BranchInst>(Start.getTerminator())
                                 : nullptr;
}

/// A conditional branch that leaves a loop when Test is LeavesIf.
struct Exit {
  Exit(BranchInst &Branch, const Loop &L)
      : Branch(Branch), From(Branch.getParent()), Test(Branch.getCondition()),
        LeavesIf(L.contains(Branch.getSuccessor(1))),
        Out(Branch.getSuccessor(!LeavesIf)), On(Branch.getSuccessor(LeavesIf)) {
    for (Value *Inner = nullptr;; Test = Inner) {
      const auto *Compare = dyn_cast<ICmpInst>(Test);
      if (Compare && Compare->isEquality() &&
          match(Compare->getOperand(1), m_Zero()) &&
          isTruth(Compare->getOperand(0))) {
        Inner = Compare->getOperand(0);
        LeavesIf ^= Compare->getPredicate() == CmpInst::ICMP_EQ;
      } else if (Test->getType()->isIntegerTy(1) &&
                 match(Test, m_Not(m_Value(Inner)))) {
        LeavesIf = !LeavesIf;
      } else if (!match(Test, m_ZExt(m_Value(Inner)))) {
        break;
      }
    }
  }

  /// Whether V is a test, or C's `&` or `|` of tests.
  static bool isTruth(Value *V) {
    Value *A = nullptr, *C = nullptr;
    if (match(V, m_ZExt(m_Value(A))))
      return isTruth(A);
    if (match(V, m_And(m_Value(A), m_Value(C))) ||
        match(V, m_Or(m_Value(A), m_Value(C))))
      return isTruth(A) && isTruth(C);
    return V->getType()->isIntegerTy(1);
  }

  /// Gives Out one more way in, which brings what Translate makes of this one.
  void share(BasicBlock *Other,
             function_ref<Value *(Value *)> Translate) const {
    for (PHINode &Phi : Out->phis())
      Phi.addIncoming(Translate(Phi.getIncomingValueForBlock(From)), Other);
  }

  /// A new block on the way that stays in the loop.
  BasicBlock *splitWayOn() const {
    BasicBlock *Next =
        BasicBlock::Create(From->getContext(), "", From->getParent(), On);
    IRBuilder<>(Next).CreateBr(On)->copyMetadata(Branch);
    Branch.setMetadata(LLVMContext::MD_loop, nullptr);
    Branch.replaceSuccessorWith(On, Next);
    On->replacePhiUsesWith(From, Next);
    return Next;
  }

  BranchInst &Branch;
  BasicBlock *From;
  Value *Test;
  bool LeavesIf;
  BasicBlock *Out, *On;
};

/// Makes two exits of one that tests `i < n & same`, since one may be public.
bool splitTest(const Exit &E) {
  Value *First = nullptr, *Second = nullptr;
  const auto X = m_Value(First), Y = m_Value(Second);
  if (E.LeavesIf ? !match(E.Test, m_CombineOr(m_LogicalOr(X, Y), m_Or(X, Y)))
                 : !match(E.Test, m_CombineOr(m_LogicalAnd(X, Y), m_And(X, Y))))
    return false;
  BasicBlock *Next = E.splitWayOn();
  auto Leave = [&](Instruction *Old, Value *Test, BasicBlock *On) {
    IRBuilder<> IR(Old);
    IR.CreateCondBr(Test->getType()->isIntegerTy(1) ? Test
                                                    : IR.CreateIsNotNull(Test),
                    E.LeavesIf ? E.Out : On, E.LeavesIf ? On : E.Out)
        ->copyMetadata(*Old);
    Old->eraseFromParent();
  };
  E.share(Next, [](Value *V) { return V; });
  Leave(Next->getTerminator(), Second, E.On);
  Leave(&E.Branch, First, Next);
  return true;
}

/// Clang computes `i < n && same` as a value, and then branches on that. Lets
/// a way in that is sure to leave do so at once.
bool threadTest(const ModuleFacts &Facts, const Exit &E, const Loop &L) {
  auto *Test = dyn_cast<PHINode>(E.Test);
  auto IsComputedHere = [&](const PHINode &Phi) {
    const auto *I = dyn_cast<Instruction>(Phi.getIncomingValueForBlock(E.From));
    return I && I->getParent() == E.From && !isa<PHINode>(I);
  };
  if (!Test || Test->getParent() != E.From || E.From == L.getHeader() ||
      Test->getNumIncomingValues() < 2 ||
      any_of(E.Out->phis(), IsComputedHere) ||
      any_of(*E.From, [&](Instruction &I) {
        return I.mayHaveSideEffects() && !Facts.markerOf(I);
      }))
    return false;
  for (BasicBlock *Before : Test->blocks()) {
    const auto *Known =
        dyn_cast<ConstantInt>(Test->getIncomingValueForBlock(Before));
    if (!Known || Known->isZero() == E.LeavesIf ||
        count(successors(Before), E.From) > 1)
      continue;
    BasicBlock *Way = BasicBlock::Create(Before->getContext(), "",
                                         Before->getParent(), E.Out);
    IRBuilder<>(Way).CreateBr(E.Out)->setDebugLoc(E.Branch.getDebugLoc());
    E.share(Way, [&](Value *V) { return V->DoPHITranslation(E.From, Before); });
    E.From->removePredecessor(Before);
    Before->getTerminator()->replaceSuccessorWith(E.From, Way);
    return true;
  }
  return false;
}

/// Whether another exit than E is tested in every pass, on something that the
/// passes change. It may yet prove secret, and is then held to the same.
bool hasBound(const Loop &L, const Exit &E, const DominatorTree &Dominators) {
  SmallSetVector<const Value *, 16> Inputs;
  for (const BasicBlock *Block : L.blocks())
    if (Block != E.From && L.isLoopExiting(Block) &&
        Dominators.dominates(Block, L.getLoopLatch()))
      Inputs.insert(Block->getTerminator());
  for (size_t Next = 0; Next < Inputs.size(); ++Next) {
    const auto *I = dyn_cast<Instruction>(Inputs[Next]);
    if (!I || !L.contains(I))
      continue;
    if (isa<PHINode>(I) && I->getParent() == L.getHeader())
      return true;
    Inputs.insert(I->value_op_begin(), I->value_op_end());
  }
  return false;
}

/// Turns one exit into a flag.
class Deferral {
public:
  Deferral(ModuleFacts &Facts, const Loop &L, const Exit &E)
      : Facts(Facts), L(L), E(E), F(*E.From->getParent()), IR(F.getContext()),
        Preheader(L.getLoopPreheader()),
        Inside(L.block_begin(), L.block_end()) {}

  void run() {
    IR.SetCurrentDebugLocation(E.Branch.getDebugLoc());
    SmallVector<Loop::Edge> Others;
    L.getExitEdges(Others);
    Guards = guardsOf(*E.From);
    skipEarlierFlags();
    const SmallVector<Loop::Edge> Ways = takeInExitBlocks(Others);
    Live = addVariable(IR.getTrue());
    BasicBlock *Onward = E.splitWayOn(), *Left = addBlock();
    Inside.insert(Onward);

    for (auto [From, To] : Others) {
      if (From == E.From)
        continue;
      interpose(From, To);
      IR.CreateCondBr(read(Live), To, Left);
    }
    for (const Loop::Edge &Way : Ways)
      Left = record(Way, Onward, Left, &Way == &Ways.back());
    for (BasicBlock *Block : Inside)
      guard(*Block);
  }

private:
  SmallVector<Value *> guardsOf(BasicBlock &Block) const {
    SmallVector<Value *> Flags;
    for (Instruction &I : Block)
      if (Facts.markerOf(I) == Marker::Guard)
        Flags.push_back(I.getOperand(0));
    return Flags;
  }

  void guard(BasicBlock &Block) {
    const SmallVector<Value *> Present = guardsOf(Block);
    IR.SetInsertPoint(&Block, Block.getFirstInsertionPt());
    // The exit's blocks now also run after an earlier exit has been taken.
    if (!L.contains(&Block))
      for (Value *Flag : Guards)
        if (!is_contained(Present, Flag))
          IR.CreateCall(&Facts.marker(Marker::Guard), Flag);
    IR.CreateCall(&Facts.marker(Marker::Guard), read(Live));
  }

  BasicBlock *addBlock() { return BasicBlock::Create(F.getContext(), "", &F); }

  /// Goes on in a new block, still without an end, on the edge.
  BasicBlock *interpose(BasicBlock *From, BasicBlock *To) {
    BasicBlock *Block = addBlock();
    From->getTerminator()->replaceSuccessorWith(To, Block);
    To->replacePhiUsesWith(From, Block);
    IR.SetInsertPoint(Block);
    return Block;
  }

  /// It is set to First whenever the loop is entered.
  AllocaInst *addVariable(Constant *First) {
    AllocaInst *Slot =
        IRBuilder<>(&F.getEntryBlock().front()).CreateAlloca(First->getType());
    IRBuilder<>(Preheader->getTerminator()).CreateStore(First, Slot);
    return Slot;
  }

  Value *read(AllocaInst *Slot) {
    return IR.CreateLoad(Slot->getAllocatedType(), Slot);
  }

  bool varies(const Value *V) const {
    const auto *I = dyn_cast<Instruction>(V);
    return I && Inside.contains(const_cast<BasicBlock *>(I->getParent()));
  }

  /// An exit counts only if no other was taken before, so it need not ask.
  void skipEarlierFlags() {
    for (BasicBlock *Block = E.Out; Block->getSinglePredecessor();) {
      auto *Next = dyn_cast<BranchInst>(Block->getTerminator());
      if (!Next)
        return;
      BasicBlock *Onward = Next->getSuccessor(0);
      if (Next->isConditional()) {
        Value *Flag = Next->getCondition();
        for (PHINode *Phi = nullptr; !is_contained(Guards, Flag);
             Flag = Phi->getIncomingValue(0))
          if (Phi = dyn_cast<PHINode>(Flag);
              !Phi || Phi->getNumIncomingValues() != 1)
            return;
        Next->getSuccessor(1)->removePredecessor(Block, true);
        IRBuilder<>(Next).CreateBr(Onward);
        Next->eraseFromParent();
      }
      Block = Onward;
    }
  }

  /// The blocks that this exit leads to, and the loop's usual end does not.
  SmallSetVector<BasicBlock *, 16>
  exitBlocks(ArrayRef<Loop::Edge> Exits) const {
    auto Rank = [&](const Loop::Edge &Way) {
      return Way.first == E.From             ? 0
             : Way.first == L.getLoopLatch() ? 3
             : Way.first == L.getHeader()    ? 2
                                             : 1;
    };
    SmallPtrSet<const BasicBlock *, 16> Shared = {L.getHeader()};
    auto Reach = [&](BasicBlock *From) {
      SmallSetVector<BasicBlock *, 16> Found;
      if (!Shared.contains(From))
        Found.insert(From);
      for (size_t Next = 0; Next < Found.size(); ++Next)
        for (BasicBlock *To : successors(Found[Next]))
          if (!Shared.contains(To))
            Found.insert(To);
      return Found;
    };
    const auto Usual =
        Reach(max_element(Exits, [&](const auto &A, const auto &C) {
                return Rank(A) < Rank(C);
              })->second);
    Shared.insert(Usual.begin(), Usual.end());
    // The counters of the loops around must stay public.
    for (const Loop *Outer = L.getParentLoop(); Outer;
         Outer = Outer->getParentLoop())
      Shared.insert({Outer->getHeader(), Outer->getLoopLatch()});
    return Reach(E.Out);
  }

  /// Whether a copy of these blocks can stand for them.
  static bool canCopy(const SmallSetVector<BasicBlock *, 16> &Own) {
    auto IsOwn = [&](const Use &U) {
      auto *By = cast<Instruction>(U.getUser());
      const auto *Phi = dyn_cast<PHINode>(By);
      return Own.contains(Phi ? Phi->getIncomingBlock(U) : By->getParent());
    };
    return all_of(Own, [&](BasicBlock *Block) {
      return isa<BranchInst>(Block->getTerminator()) &&
             (succ_size(Block) == 1 || !all_equal(successors(Block))) &&
             all_of(*Block,
                    [&](Instruction &I) { return all_of(I.uses(), IsOwn); });
    });
  }

  /// The exit's own code is copied into the loop, where the counters that it
  /// uses are public. Gives the edges that leave the copy.
  SmallVector<Loop::Edge> takeInExitBlocks(ArrayRef<Loop::Edge> Exits) {
    const SmallSetVector<BasicBlock *, 16> Own = exitBlocks(Exits);
    const bool Ends = any_of(Own, [&](BasicBlock *Block) {
      return any_of(successors(Block),
                    [&](BasicBlock *To) { return !Own.contains(To); });
    });
    if (!Ends || !canCopy(Own) ||
        all_of(E.Out->phis(), [](PHINode &Phi) { return Phi.use_empty(); }))
      return {{E.From, E.Out}};

    ValueToValueMapTy Map;
    SmallVector<BasicBlock *> Copies;
    for (BasicBlock *Block : Own)
      Map[Block] = Copies.emplace_back(CloneBasicBlock(Block, Map, "", &F));
    for (BasicBlock *Copy : Copies)
      for (PHINode &Phi : Copy->phis())
        Phi.removeIncomingValueIf(
            [&](unsigned At) {
              BasicBlock *From = Phi.getIncomingBlock(At);
              return !Own.contains(From) &&
                     (From != E.From || Copy != Copies[0]);
            },
            false);
    remapInstructionsInBlocks(Copies, Map);
    E.Out->removePredecessor(E.From, true);
    E.Branch.replaceSuccessorWith(E.Out, Copies[0]);
    Inside.insert(Copies.begin(), Copies.end());

    SmallVector<Loop::Edge> Ways;
    for (auto [Block, Copy] : zip_equal(Own, Copies))
      for (BasicBlock *To : successors(Block)) {
        if (Own.contains(To))
          continue;
        Ways.emplace_back(Copy, To);
        for (PHINode &Phi : To->phis()) {
          Value *V = Phi.getIncomingValueForBlock(Block), *Twin = Map.lookup(V);
          Phi.addIncoming(Twin ? Twin : V, Copy);
        }
      }
    return Ways;
  }

  /// The one pointer from before the loop that Address is a step from, if any.
  Value *rootOf(Value *Address) const {
    SmallSetVector<Value *, 8> Sources;
    Sources.insert(Address);
    Value *Root = nullptr;
    for (size_t Next = 0; Next < Sources.size(); ++Next) {
      Value *V = Sources[Next];
      if (!varies(V)) {
        if (std::exchange(Root, V))
          return nullptr;
      } else if (auto *Phi = dyn_cast<PHINode>(V)) {
        Sources.insert(Phi->value_op_begin(), Phi->value_op_end());
      } else if (auto *I = cast<Instruction>(V);
                 isa<GetElementPtrInst>(I) || Annotation::of(*I)) {
        Sources.insert(I->getOperand(0));
      } else {
        return nullptr;
      }
    }
    return Root;
  }

  /// Keeps V if Taken, which holds in one pass at most. Gives it in Later.
  Value *putAside(Value *V, Value *Taken, IRBuilder<> &Later) {
    Type *T = V->getType();
    // A secret cannot choose a pointer, but it can choose an offset.
    if (Value *Root = T->isPointerTy() ? rootOf(V) : nullptr)
      return Later.CreateGEP(
          IR.getInt8Ty(), Root,
          putAside(IR.CreateSub(asNumber(V), asNumber(Root)), Taken, Later));
    Constant *Zero = Constant::getNullValue(T);
    AllocaInst *Slot = addVariable(Zero);
    IR.CreateStore(
        T->isIntegerTy()
            ? IR.CreateXor(read(Slot), IR.CreateSelect(Taken, V, Zero))
            : IR.CreateSelect(Taken, V, read(Slot)),
        Slot);
    return Later.CreateLoad(T, Slot);
  }

  /// An instruction even for a constant, so that it keeps its object.
  Value *asNumber(Value *Address) {
    return IR.Insert(
        new PtrToIntInst(Address, Facts.DL.getIntPtrType(Address->getType())));
  }

  /// Sends Way back into the loop, and takes it up again in Left. Gives the
  /// block for the ways that remain.
  BasicBlock *record(Loop::Edge Way, BasicBlock *Onward, BasicBlock *Left,
                     bool IsLast) {
    const auto [From, To] = Way;
    BasicBlock *Note = interpose(From, To);
    Inside.insert(Note);
    IRBuilder<> Later(Left);
    Later.SetCurrentDebugLocation(E.Branch.getDebugLoc());
    Value *Taken = read(Live);
    for (Value *Flag : Guards)
      Taken = IR.CreateAnd(Taken, Flag);
    for (PHINode &Phi : To->phis())
      if (Value *V = Phi.getIncomingValueForBlock(Note); varies(V))
        Phi.setIncomingValueForBlock(Note, putAside(V, Taken, Later));
    To->replacePhiUsesWith(Note, Left);
    BasicBlock *Rest = IsLast ? nullptr : addBlock();
    if (IsLast)
      Later.CreateBr(To);
    else
      Later.CreateCondBr(putAside(IR.getTrue(), Taken, Later), To, Rest);
    IR.CreateStore(IR.CreateXor(read(Live), Taken), Live);
    IR.CreateBr(Onward);
    return Rest;
  }

  ModuleFacts &Facts;
  const Loop &L;
  const Exit &E;
  Function &F;
  IRBuilder<> IR;
  BasicBlock *Preheader;
  /// The blocks of the loop as it becomes.
  SmallSetVector<BasicBlock *, 16> Inside;
  /// The flags of the exits that were deferred before, where this one is.
  SmallVector<Value *> Guards;
  AllocaInst *Live = nullptr;
};

} // namespace

bool deferExit(ModuleFacts &Facts, BranchInst &Secret) {
  const DominatorTree Dominators(*Secret.getFunction());
  const LoopInfo Loops(Dominators);
  const Loop *L = Loops.getLoopFor(Secret.getParent());
  BranchInst *Branch = L ? firstExit(*Secret.getParent(), *L) : nullptr;
  if (!Branch)
    return false;
  L = Loops.getLoopFor(Branch->getParent());
  if (!L->getLoopPreheader() || !L->getLoopLatch() ||
      any_of(L->blocks(), [](const BasicBlock *Block) {
        return !isa<BranchInst>(Block->getTerminator());
      }))
    return false;
  const Exit E(*Branch, *L);
  if (Branch == &Secret && (splitTest(E) || threadTest(Facts, E, *L)))
    return true;
  if (!hasBound(*L, E, Dominators))
    return false;
  Deferral(Facts, *L, E).run();
  return true;
}

} // namespace maskpass
