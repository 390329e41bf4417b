//===- Normalize.cpp - The frontend's own clean-up pipeline ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file No pass here touches arithmetic: LLVM would turn bit swaps into
/// multiplications and masks into selects.

#include "Module/ModuleFacts.h"
#include "maskpass/Frontend/Annotations.h"

#include "maskpass/Support/Compat.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace maskpass {

/// A note keeps Clang from folding an address. Where it can say nothing, as in
/// offsetof or a constant table, the folding is made up for.
static void dropIdleNotes(Function &F) {
  SmallVector<WeakVH> Notes;
  for (Instruction &I : instructions(F))
    if (Annotation::of(I) && !I.getType()->isVoidTy())
      Notes.emplace_back(&I);
  for (Value *Note : Notes) {
    auto *Call = cast_or_null<Instruction>(Note);
    auto *Address = Call ? dyn_cast<Constant>(Call->getOperand(0)) : nullptr;
    if (!Address)
      continue;
    const auto *Data = dyn_cast<GlobalVariable>(getUnderlyingObject(Address));
    if (Data && !Data->isConstant())
      continue;
    SmallVector<std::pair<Instruction *, Constant *>> Work = {{Call, Address}};
    while (!Work.empty()) {
      const auto [I, Folded] = Work.pop_back_val();
      const SmallSetVector<User *, 4> Users(I->user_begin(), I->user_end());
      I->replaceAllUsesWith(Folded);
      I->eraseFromParent();
      for (User *By : Users)
        if (isa<GetElementPtrInst, PtrToIntInst>(By))
          if (Constant *Next = ConstantFoldInstruction(
                  cast<Instruction>(By), F.getParent()->getDataLayout()))
            Work.emplace_back(cast<Instruction>(By), Next);
    }
  }
}

static void runPasses(Function &F, StringRef Pipeline) {
  PassBuilder Passes;
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  Passes.registerModuleAnalyses(Modules);
  Passes.registerFunctionAnalyses(Functions);
  Passes.registerLoopAnalyses(Loops);
  Passes.crossRegisterProxies(Loops, Functions, Components, Modules);
  FunctionPassManager Manager;
  cantFail(Passes.parsePassPipeline(Manager, Pipeline));
  Manager.run(F, Functions);
}

/// LLVM would make two nested loops of one with a `continue`. A test that only
/// skips the rest of a pass would then leave a loop.
static void joinBackEdges(Function &F) {
  const LoopInfo Loops{DominatorTree(F)};
  SmallVector<std::pair<BasicBlock *, SmallVector<BasicBlock *>>> Heads;
  for (const Loop *L : Loops.getLoopsInPreorder())
    L->getLoopLatches(
        Heads.emplace_back(L->getHeader(), SmallVector<BasicBlock *>()).second);
  for (const auto &[Header, Latches] : Heads) {
    if (Latches.size() < 2 || any_of(Latches, [](const BasicBlock *Latch) {
          return !isa<BranchInst>(Latch->getTerminator());
        }))
      continue;
    BasicBlock *Joined = SplitBlockPredecessors(Header, Latches, "");
    for (const BasicBlock *Latch : Latches)
      if (Joined && Latch->getTerminator()->hasMetadata(LLVMContext::MD_loop))
        Joined->getTerminator()->copyMetadata(*Latch->getTerminator(),
                                              LLVMContext::MD_loop);
  }
}

void normalize(ModuleFacts &Facts, Function &F) {
  // These differ between -O levels, and some keep scalars in memory.
  F.setAttributes(F.getAttributes().removeFnAttributes(F.getContext()));
  F.addFnAttr("no-builtins");
  EliminateUnreachableBlocks(F);
  bool HadScopes = false, HasSwitch = false;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    HasSwitch |= isa<SwitchInst>(I);
    HadScopes |= I.isLifetimeStartOrEnd();
    I.dropUnknownNonDebugMetadata({LLVMContext::MD_loop});
    if (I.isLifetimeStartOrEnd() || isa<DbgInfoIntrinsic>(I) ||
        compat::isFakeUse(I) || (Annotation::of(I) && I.getType()->isVoidTy()))
      I.eraseFromParent();
  }

  dropIdleNotes(F);

  if (HasSwitch) {
    runPasses(F, "mem2reg");
    tabulateSwitches(Facts, F);
  }
  // To end lifetimes, clang routes break and return through a switch on a
  // constant, which jump threading takes out again.
  runPasses(F, std::string("mem2reg,") +
                   (HadScopes && HasSwitch ? "jump-threading," : "") +
                   "lower-switch");
  joinBackEdges(F);
  runPasses(F, "loop(loop-rotate),lcssa");
}

void renormalize(Function &F) {
  EliminateUnreachableBlocks(F, nullptr, true);
  runPasses(F, "mem2reg,lcssa");
}

} // namespace maskpass
