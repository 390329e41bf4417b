//===- ModuleFacts.cpp - What all translations of a module share ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ModuleFacts.h"

#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace maskpass {
namespace {

bool onlyReads(const CallBase &Call, unsigned Argument) {
  const Function *Callee = Call.getCalledFunction();
  const StringRef Name = Callee ? Callee->getName() : "";
  // Like memchr, it may hand the pointer back.
  return (Call.onlyReadsMemory(Argument) &&
          (Call.doesNotCapture(Argument) || !Call.getType()->isPointerTy())) ||
         Name == "memcmp" ||
         (Argument == 1 && (Name == "memcpy" || Name == "memmove"));
}

bool isAnnotation(const User &U) {
  return isa<Instruction>(U) && Annotation::of(cast<Instruction>(U));
}

/// Whether a slot is only loaded and stored, so that its address stays unknown.
bool isVariable(const AllocaInst &Slot) {
  return all_of(Slot.uses(), [](const Use &U) {
    const auto &By = *cast<Instruction>(U.getUser());
    return isa<LoadInst>(By) || (isa<StoreInst>(By) && U.getOperandNo() == 1) ||
           By.isLifetimeStartOrEnd() ||
           (isAnnotation(By) && By.getType()->isVoidTy());
  });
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
    if (isa<GEPOperator, PHINode, SelectInst>(By) || isAnnotation(*By))
      return Follow(By);
    if (const auto *Store = dyn_cast<StoreInst>(By)) {
      const auto *Slot = dyn_cast<AllocaInst>(Store->getPointerOperand());
      return U.getOperandNo() != 0 || !Slot || !isVariable(*Slot) ||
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

void analyze(Body &B) {
  B.Loops.analyze(DominatorTree(*B.Copy));
  B.PostDominators.recalculate(*B.Copy);
  ReversePostOrderTraversal<const Function *> Order(B.Copy);
  for (const BasicBlock *Block : Order) {
    B.Rank[Block] = B.Order.size();
    B.Order.push_back(Block);
  }
  B.Irreducible = containsIrreducibleCFG<const BasicBlock *>(Order, B.Loops);
}

} // namespace

ModuleFacts::ModuleFacts(Module &M, const Marks &Found)
    : M(M), DL(M.getDataLayout()), Found(Found) {
  BarePointer.Bytes.assign(DL.getPointerSize(), ByteKind::Address);
  BarePointer.Links[0] = {};
  BarePointer.IsPlain = false;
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
  for (const Instruction &I : instructions(B->Copy))
    if (const std::optional<Annotation> A = Annotation::of(I))
      if (const TypeNoteText Note = Found.Types->read(*A);
          Note.Type && I.getType()->isVoidTy() && Note.Type->isRecord())
        B->LocalTypes[A->subject()] = Note.Type;
  normalize(*this, *B->Copy);
  analyze(*B);
  return *B;
}

const Body *ModuleFacts::reshaped(const Body &Code, const BranchInst &Secret) {
  const auto [Place, IsNew] = Bodies.try_emplace(&Secret);
  std::unique_ptr<Body> &B = Place->second;
  if (!IsNew || isOurs(*Code.Copy))
    return B.get();
  ValueToValueMapTy Map;
  Function *Copy = Temporaries.emplace_back(CloneFunction(Code.Copy, Map));
  if (!deferExit(*this, *cast<BranchInst>(Map[&Secret])))
    return nullptr;
  B = std::make_unique<Body>();
  B->Copy = Copy;
  for (const Instruction &I : instructions(Code.Copy))
    if (const SourceType *Type = Code.LocalTypes.lookup(&I))
      B->LocalTypes[Map[&I]] = Type;
  renormalize(*Copy);
  analyze(*B);
  if (B->Irreducible)
    B.reset();
  return B.get();
}

Function &ModuleFacts::marker(Marker Kind) {
  Function *&Declared = Markers[size_t(Kind)];
  if (Declared)
    return *Declared;
  Type *Result =
      Kind == Marker::Guard
          ? Type::getVoidTy(M.getContext())
          : Type::getIntNTy(M.getContext(), Kind == Marker::Lookup ? 32 : 1);
  Declared = &addTemporary(FunctionType::get(Result, true), "maskpass.marker");
  Declared->setLinkage(GlobalValue::ExternalLinkage);
  return *Declared;
}

std::optional<Marker> ModuleFacts::markerOf(const Instruction &I) const {
  const auto *Call = dyn_cast<CallInst>(&I);
  const auto Found =
      Call ? find(Markers, Call->getCalledOperand()) : Markers.end();
  if (Found == Markers.end())
    return std::nullopt;
  return Marker(Found - Markers.begin());
}

std::vector<uint8_t> initialBytes(const GlobalVariable &G) {
  const DataLayout &DL = G.getParent()->getDataLayout();
  std::vector<uint8_t> Bytes(DL.getTypeAllocSize(G.getValueType()));
  Type *Byte = Type::getInt8Ty(G.getContext());
  for (auto [Offset, Out] : enumerate(Bytes)) {
    const Constant *C =
        ConstantFoldLoadFromConst(const_cast<Constant *>(G.getInitializer()),
                                  Byte, APInt(64, Offset), DL);
    if (const auto *Number = dyn_cast_or_null<ConstantInt>(C))
      Out = Number->getZExtValue();
    else if (!isa_and_nonnull<UndefValue>(C))
      return {};
  }
  return Bytes;
}

bool isWordResult(Type *T, const DataLayout &DL) {
  return T->isVoidTy() || (T->isIntOrPtrTy() && DL.getTypeSizeInBits(T) <= 32);
}

} // namespace maskpass
