//===- Parameters.cpp - Recovers source parameters from the ABI -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Clang has already lowered the call: a struct may arrive in several
/// integers, or by address. The prologue puts each parameter together in a
/// stack slot, and the mark is on that slot.

#include "Annotations.h"
#include "SourceText.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace maskpass {
namespace {

std::pair<const Value *, uint32_t> slotAndOffset(const Value *Address,
                                                 const DataLayout &DL) {
  APInt Offset(DL.getPointerSizeInBits(), 0);
  const Value *Slot =
      Address->stripAndAccumulateConstantOffsets(DL, Offset, true);
  return {Slot, Offset.getZExtValue()};
}

/// The type of a value that is passed by address, from the way it is used.
Type *pointeeOf(const Argument &Arg) {
  if (Arg.hasByValAttr())
    return Arg.getParamByValType();
  for (const User *U : Arg.users())
    if (const auto *Field = dyn_cast<GetElementPtrInst>(U);
        Field && Field->getSourceElementType()->isStructTy())
      return Field->getSourceElementType();
  for (const User *U : Arg.users())
    if (const auto *Copy = dyn_cast<MemCpyInst>(U))
      if (const auto *Size = dyn_cast<ConstantInt>(Copy->getLength()))
        return ArrayType::get(Type::getInt8Ty(Arg.getContext()),
                              Size->getZExtValue());
  return nullptr;
}

/// A small struct is returned as an integer, loaded from the first stack slot
/// or from a padded copy of that.
Type *resultOf(const Function &F) {
  for (const Argument &Arg : F.args())
    if (Arg.hasStructRetAttr())
      return Arg.getParamStructRetType();
  const auto *First = dyn_cast<AllocaInst>(&F.getEntryBlock().front());
  if (!First || !First->getAllocatedType()->isStructTy())
    return F.getReturnType();
  for (const BasicBlock &B : F) {
    const auto *Return = dyn_cast<ReturnInst>(B.getTerminator());
    const auto *Load =
        Return ? dyn_cast_or_null<LoadInst>(Return->getReturnValue()) : nullptr;
    if (!Load)
      continue;
    const DataLayout &DL = F.getParent()->getDataLayout();
    const Value *From = getUnderlyingObject(Load->getPointerOperand());
    if (const auto *Copy = dyn_cast_or_null<MemCpyInst>(Load->getPrevNode());
        Copy && Copy->getRawDest() == From)
      From = getUnderlyingObject(Copy->getRawSource());
    const uint64_t Whole = DL.getTypeAllocSize(First->getAllocatedType());
    // A parameter's slot comes first where a scalar is returned.
    const bool IsParameter = any_of(First->users(), [](const User *U) {
      const auto *Mark = dyn_cast<IntrinsicInst>(U);
      return Mark && Annotation::of(*Mark) && !piecesOf(*Mark).empty();
    });
    if (From == First && !IsParameter &&
        Whole <= DL.getTypeAllocSize(Load->getType()))
      return First->getAllocatedType();
  }
  return F.getReturnType();
}

} // namespace

std::vector<SourceParameter::Piece> piecesOf(const Instruction &Mark) {
  const Value *Slot = Mark.getOperand(0);
  if (const auto *Arg = dyn_cast<Argument>(Slot);
      Arg && !Arg->hasStructRetAttr())
    return {{Arg->getArgNo(), 0}};
  const DataLayout &DL = Mark.getModule()->getDataLayout();
  DenseMap<const Value *, std::vector<SourceParameter::Piece>> Held;
  for (const Instruction &I : *Mark.getParent()) {
    if (&I == &Mark)
      break;
    if (const auto *Store = dyn_cast<StoreInst>(&I)) {
      const Value *Stored = Store->getValueOperand();
      while (isa<CastInst, LoadInst>(Stored))
        Stored = cast<Instruction>(Stored)->getOperand(0);
      const auto [To, Offset] = slotAndOffset(Store->getPointerOperand(), DL);
      if (const auto *Arg = dyn_cast<Argument>(Stored))
        Held[To].push_back({Arg->getArgNo(), Offset});
    } else if (const auto *Copy = dyn_cast<MemCpyInst>(&I)) {
      const Value *From = slotAndOffset(Copy->getRawSource(), DL).first;
      std::vector<SourceParameter::Piece> Pieces = Held.lookup(From);
      if (const auto *Arg = dyn_cast<Argument>(From))
        Pieces = {{Arg->getArgNo(), 0}};
      Held[slotAndOffset(Copy->getRawDest(), DL).first] = Pieces;
    }
  }
  return Held.lookup(Slot);
}

void readParameters(Entry &E, bool SecretResult, Marks &Found) {
  const Function &F = *E.Source;
  auto Refuse = [&](const MarkSite &Site, const Twine &Message) {
    Found.Problems.push_back({&F, Site, Message.str()});
  };
  if (SecretResult) {
    E.SecretResult = resultOf(F);
    if (E.SecretResult->isVoidTy() || E.SecretResult->isPointerTy())
      Refuse(E.Site, "the result of '" + E.Name +
                         "' is void or a pointer and cannot be MASK_SECRET; "
                         "return secrets by value or in a marked buffer");
  }

  std::vector<SourceParameter> ByArgument(F.arg_size());
  for (unsigned I = 0; I < F.arg_size(); ++I)
    if (!SecretResult || !F.getArg(I)->hasStructRetAttr())
      ByArgument[I].Pieces = {{I, 0}};
  for (const Instruction &I : F.getEntryBlock()) {
    const std::optional<Annotation> A = Annotation::of(I);
    if (!A || A->text() != SecretMark || !I.getType()->isVoidTy())
      continue;
    SourceParameter P;
    P.Pieces = piecesOf(I);
    if (P.Pieces.empty())
      continue;
    P.Site = A->site();
    const Argument &First = *F.getArg(P.Pieces[0].Argument);
    const auto *Slot = dyn_cast<AllocaInst>(A->subject());
    P.Type = Slot ? Slot->getAllocatedType() : pointeeOf(First);
    if (!P.Type) {
      Refuse(P.Site, "cannot tell the size of this secret struct; pass it by "
                     "pointer");
      continue;
    }
    P.What = P.Type->isPointerTy() ? SourceParameter::SecretBuffer
                                   : SourceParameter::SecretValue;
    const DataLayout &DL = F.getParent()->getDataLayout();
    P.Indirect = !Slot || First.hasByValAttr() ||
                 (P.Pieces.size() == 1 && First.getType()->isPointerTy() &&
                  DL.getTypeAllocSize(P.Type) > DL.getPointerSize());
    for (const SourceParameter::Piece &Piece : P.Pieces)
      ByArgument[Piece.Argument].Pieces.clear();
    ByArgument[First.getArgNo()] = std::move(P);
  }

  erase_if(ByArgument,
           [](const SourceParameter &P) { return P.Pieces.empty(); });
  E.Parameters = std::move(ByArgument);
  const bool HasResult = !SecretResult && F.hasStructRetAttr();
  const std::vector<Declaration> Declared = declaredParameters(E);
  const bool Named = Declared.size() + HasResult == E.Parameters.size();
  for (auto [Index, P] : enumerate(E.Parameters)) {
    if (Index < HasResult) {
      P.Name = "result";
    } else if (Named && !Declared[Index - HasResult].Words.empty()) {
      const Declaration &Own = Declared[Index - HasResult];
      P.Name = Own.Words.back();
      if (Own.Indirections <= 1)
        P.TypeWords.assign(Own.Words.begin(), Own.Words.end() - 1);
    } else {
      P.Name = "parameter " + utostr(Index + 1 - HasResult);
    }
  }
}

} // namespace maskpass
