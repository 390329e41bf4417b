//===- ModuleFacts.cpp - What all translations of a module share ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ModuleFacts.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/PromoteMemToReg.h"

using namespace llvm;

namespace maskpass {
namespace {

bool onlyReads(const CallBase &Call, unsigned Argument) {
  const Function *Callee = Call.getCalledFunction();
  const StringRef Name = Callee ? Callee->getName() : "";
  return Call.onlyReadsMemory(Argument) || Name == "memcmp" ||
         (Argument == 1 && (Name == "memcpy" || Name == "memmove"));
}

/// Follows an address through arithmetic, calls and local pointer variables.
bool mayBeWritten(const Value &Address, SmallPtrSetImpl<const Value *> &Seen) {
  if (!Seen.insert(&Address).second)
    return false;
  auto Follow = [&](const Value *V) { return mayBeWritten(*V, Seen); };
  return any_of(Address.uses(), [&](const Use &U) {
    const User *By = U.getUser();
    if (isa<LoadInst, ICmpInst>(By))
      return false;
    if (isa<GEPOperator, PHINode, SelectInst>(By))
      return Follow(By);
    if (const auto *Store = dyn_cast<StoreInst>(By)) {
      const auto *Slot = dyn_cast<AllocaInst>(Store->getPointerOperand());
      return U.getOperandNo() != 0 || !Slot || !isAllocaPromotable(Slot) ||
             any_of(Slot->users(), [&](const User *Load) {
               return isa<LoadInst>(Load) && Follow(Load);
             });
    }
    const auto *Call = dyn_cast<CallBase>(By);
    if (!Call || !Call->isArgOperand(&U))
      return true;
    const Function *Callee = Call->getCalledFunction();
    if (Callee && !Callee->isDeclaration() && !Callee->isInterposable() &&
        U.getOperandNo() < Callee->arg_size())
      return Follow(Callee->getArg(U.getOperandNo()));
    return !onlyReads(*Call, U.getOperandNo());
  });
}

} // namespace

ModuleFacts::ModuleFacts(Module &M, const Marks &Found)
    : M(M), DL(M.getDataLayout()), Found(Found), Unseen(M) {
  for (const GlobalVariable &G : M.globals()) {
    SmallPtrSet<const Value *, 16> Seen;
    if (G.hasDefinitiveInitializer() &&
        (G.isConstant() || (!G.hasSection() && !mayBeWritten(G, Seen))))
      NeverWritten.insert(&G);
  }
}

ModuleFacts::~ModuleFacts() {
  Bodies.clear();
  erase_if(Temporaries, [&](const Function *F) { return Kept.contains(F); });
  for (Function *F : Temporaries)
    F->dropAllReferences();
  for (Function *F : Temporaries)
    F->eraseFromParent();
}

Function &ModuleFacts::addTemporary(FunctionType *Type, const Twine &Name) {
  return *Temporaries.emplace_back(
      Function::Create(Type, GlobalValue::InternalLinkage, Name, M));
}

bool ModuleFacts::isOurs(const Function &F) const {
  return F.getParent() != &M || Adapters.contains(&F);
}

const Body &ModuleFacts::bodyOf(Function &F) {
  std::unique_ptr<Body> &B = Bodies[&F];
  if (B)
    return *B;
  B = std::make_unique<Body>();
  B->Copy = &F;
  if (!isOurs(F)) {
    ValueToValueMapTy Map;
    B->Copy = Temporaries.emplace_back(CloneFunction(&F, Map));
  }
  normalize(*B->Copy);
  B->Loops.analyze(DominatorTree(*B->Copy));
  B->PostDominators.recalculate(*B->Copy);
  ReversePostOrderTraversal<const Function *> Order(B->Copy);
  for (const BasicBlock *Block : Order) {
    B->Rank[Block] = B->Order.size();
    B->Order.push_back(Block);
  }
  B->Irreducible = containsIrreducibleCFG<const BasicBlock *>(Order, B->Loops);
  return *B;
}

const std::vector<ByteRange> &ModuleFacts::publicFieldsOf(Type *T) {
  auto [Place, IsNew] = PublicFields.try_emplace(T);
  std::vector<ByteRange> &Ranges = Place->second;
  if (!IsNew)
    return Ranges;
  auto Add = [&](Type *Part, uint32_t At, bool Whole) {
    if (Whole)
      Ranges.push_back({At, uint32_t(At + DL.getTypeAllocSize(Part))});
    else
      for (ByteRange R : publicFieldsOf(Part))
        Ranges.push_back({At + R.Begin, At + R.End});
  };
  if (T->isPointerTy()) {
    Add(T, 0, true);
  } else if (auto *Struct = dyn_cast<StructType>(T)) {
    // A union has the type of one member, which says nothing of the others.
    if (!Struct->hasName() || !Struct->getName().starts_with("union."))
      for (auto [Index, Field] : enumerate(Struct->elements()))
        Add(Field, DL.getStructLayout(Struct)->getElementOffset(Index),
            Found.PublicFields.contains({T, Index}));
  } else if (T->isArrayTy() &&
             !publicFieldsOf(T->getArrayElementType()).empty()) {
    Type *Element = T->getArrayElementType();
    for (uint64_t I = 0; I < T->getArrayNumElements(); ++I)
      Add(Element, I * DL.getTypeAllocSize(Element), false);
  }
  return Ranges;
}

Type *ModuleFacts::markedStructOfSize(uint64_t Bytes) const {
  Type *First = nullptr;
  for (auto [T, Field] : Found.PublicFields)
    if (DL.getTypeAllocSize(T) == Bytes && cast<StructType>(T)->hasName() &&
        (!First || T->getStructName() < First->getStructName()))
      First = T;
  return First;
}

bool isWordResult(Type *T, const DataLayout &DL) {
  return T->isVoidTy() || (T->isIntOrPtrTy() && DL.getTypeSizeInBits(T) <= 32);
}

} // namespace maskpass
