//===- Candidates.cpp - What a call through a pointer may reach -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Candidates.h"
#include "Marks/SourceTypes.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace maskpass {
namespace {

bool isAddressTaken(const Constant &C) {
  return any_of(C.uses(), [](const Use &U) {
    if (const auto *Call = dyn_cast<CallBase>(U.getUser()))
      return !Call->isCallee(&U);
    if (const auto *Holder = dyn_cast<GlobalValue>(U.getUser()))
      return !Holder->getName().starts_with("llvm.");
    const auto *Outer = dyn_cast<Constant>(U.getUser());
    return !Outer || isAddressTaken(*Outer);
  });
}

/// A writable table would not do: what it holds later may be any function.
bool isFixed(const GlobalVariable &G) {
  return G.isConstant() && G.hasDefinitiveInitializer();
}

/// Whether C, at Offset of its table, leads to the callee. Adds the way there.
bool findIn(const Constant &C, uint64_t Offset, Candidate &Way,
            SmallPtrSetImpl<const Constant *> &Seen) {
  const DataLayout &DL = Way.Callee->getParent()->getDataLayout();
  if (isa<ConstantAggregate>(C)) {
    auto *Struct = dyn_cast<StructType>(C.getType());
    return any_of(C.operands(), [&](const Use &Part) {
      const unsigned Index = Part.getOperandNo();
      return findIn(
          *cast<Constant>(Part),
          Offset + (Struct ? DL.getStructLayout(Struct)->getElementOffset(Index)
                           : Index * DL.getTypeAllocSize(Part->getType())),
          Way, Seen);
    });
  }
  const auto *Next = dyn_cast<GlobalVariable>(&C);
  Way.Offsets.push_back(Offset);
  if (&C == Way.Callee || (Next && isFixed(*Next) && Seen.insert(Next).second &&
                           findIn(*Next->getInitializer(), 0, Way, Seen)))
    return true;
  Way.Offsets.pop_back();
  return false;
}

Candidate describe(Function &F) {
  Candidate Way = {&F};
  if (!F.hasLocalLinkage())
    return Way;
  SmallPtrSet<const Constant *, 16> Seen;
  for (GlobalVariable &G : F.getParent()->globals())
    if (!G.hasLocalLinkage() && isFixed(G) && Seen.insert(&G).second &&
        findIn(*G.getInitializer(), 0, Way, Seen)) {
      Way.Table = &G;
      break;
    }
  return Way;
}

/// The key of the pointer's type in the source; empty if that is not known.
StringRef prototypeOf(const CallInst &I) {
  const auto *Made = dyn_cast<Instruction>(I.getCalledOperand());
  const std::optional<Annotation> A =
      Made ? Annotation::of(*Made) : std::nullopt;
  const auto [Kind, Key] = (A ? A->text() : "").split(' ');
  return Kind == CalleeNote ? Key : "";
}

} // namespace

std::vector<Candidate> candidatesFor(const CallInst &I, Module &M,
                                     const Marks &Found) {
  const StringRef Prototype = prototypeOf(I);
  // LLVM's types tell no pointers apart, so they are only the last resort.
  std::vector<Candidate> Fitting, Alike;
  for (Function &F : M) {
    if (F.getFunctionType() != I.getFunctionType() || F.isIntrinsic() ||
        F.getName().starts_with("maskpass."))
      continue;
    // Linking numbers the static functions whose names clash.
    const auto Own = Found.Types->Prototypes.find(F.getName().split('.').first);
    const bool IsKnown = Own != Found.Types->Prototypes.end();
    const bool Fits = IsKnown && is_contained(Own->second, Prototype);
    const bool IsExported =
        !F.isDeclaration() && F.hasExternalLinkage() &&
        none_of(Found.Entries, [&](const Entry &E) { return E.Source == &F; });
    if (isAddressTaken(F))
      (Fits || !IsKnown || is_contained(Own->second, AnyPrototype) ? Fitting
                                                                   : Alike)
          .push_back(describe(F));
    else if (IsExported && Fits)
      Fitting.push_back({&F, false});
  }
  if (Fitting.empty() || Prototype.empty())
    append_range(Fitting, Alike);
  return Fitting;
}

} // namespace maskpass
