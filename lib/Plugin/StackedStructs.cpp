//===- StackedStructs.cpp - Structs that strides push onto the stack ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file x86-64 passes a struct of two words in registers only if both fit.
/// Clang has decided that for the source's parameters, but strides take more:
///
///   f(secret *a, secret *b, int n, struct two p)    p arrives as two integers
///   MASK_ENTRY(f)(a, stride, b, stride, n, p)       one register is left, so a
///                                                   caller puts p on the stack

#include "Platform.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"

#include <map>

using namespace llvm;

namespace maskpass {
namespace {

/// The stack slot in which the prologue puts Arg; null if there is none.
const AllocaInst *slotOf(const llvm::Argument &Arg) {
  for (const User *U : Arg.users())
    if (const auto *Store = dyn_cast<StoreInst>(U);
        Store && Store->getValueOperand() == &Arg)
      return dyn_cast<AllocaInst>(
          getUnderlyingObject(Store->getPointerOperand()));
  return nullptr;
}

/// For the first of two arguments of OnShares that do not fit, their alignment.
std::map<unsigned, Align> findStacked(const llvm::Function &OnShares,
                                      const Entry &E) {
  SmallVector<const AllocaInst *> Slots(E.SecretResult ? 2 : 0);
  for (const SourceParameter &P : E.Parameters)
    if (P.What == SourceParameter::Public)
      Slots.push_back(slotOf(*E.Source->getArg(P.Pieces[0].Argument)));
    else
      Slots.append(2, nullptr);
  auto Registers = [&](unsigned Index) -> unsigned {
    const llvm::Argument &Arg = *OnShares.getArg(Index);
    return Arg.getType()->isIntOrPtrTy() && !Arg.hasByValAttr();
  };
  std::map<unsigned, Align> Stacked;
  for (unsigned I = 0, Free = 6; I < Slots.size(); ++I) {
    const bool IsPair =
        Slots[I] && I + 1 < Slots.size() && Slots[I + 1] == Slots[I];
    const unsigned Needed = Registers(I) + (IsPair ? Registers(I + 1) : 0);
    if (Needed <= Free)
      Free -= Needed;
    else if (IsPair)
      Stacked[I] = std::max(Slots[I]->getAlign(), Align(8));
    I += IsPair;
  }
  return Stacked;
}

} // namespace

llvm::Function *adaptStackedStructs(llvm::Function &OnShares, const Entry &E) {
  Module &M = *OnShares.getParent();
  if (Triple(M.getTargetTriple()).getArch() != Triple::x86_64)
    return nullptr;
  const std::map<unsigned, Align> Stacked = findStacked(OnShares, E);
  if (Stacked.empty())
    return nullptr;

  LLVMContext &Context = M.getContext();
  IRBuilder<> IR(Context);
  const AttributeList Given = OnShares.getAttributes();
  SmallVector<Type *> Types;
  SmallVector<AttributeSet> Attributes;
  for (unsigned I = 0; I < OnShares.arg_size(); I += 1 + Stacked.count(I)) {
    if (!Stacked.count(I)) {
      Types.push_back(OnShares.getArg(I)->getType());
      Attributes.push_back(Given.getParamAttrs(I));
      continue;
    }
    Types.push_back(IR.getPtrTy());
    Attributes.push_back(AttributeSet::get(
        Context, AttrBuilder(Context)
                     .addByValAttr(ArrayType::get(IR.getInt64Ty(), 2))
                     .addAlignmentAttr(Stacked.at(I))));
  }
  llvm::Function *Adapter = llvm::Function::Create(
      FunctionType::get(OnShares.getReturnType(), Types, false),
      OnShares.getLinkage(), "", M);
  Adapter->copyAttributesFrom(&OnShares);
  Adapter->setAttributes(AttributeList::get(Context, Given.getFnAttrs(),
                                            Given.getRetAttrs(), Attributes));
  OnShares.setLinkage(GlobalValue::InternalLinkage);

  IR.SetInsertPoint(BasicBlock::Create(Context, "", Adapter));
  SmallVector<Value *> Args;
  for (llvm::Argument &Arg : Adapter->args()) {
    if (!Stacked.count(Args.size())) {
      Args.push_back(&Arg);
      continue;
    }
    for (unsigned Word : {0, 1})
      Args.push_back(
          IR.CreateLoad(OnShares.getArg(Args.size())->getType(),
                        IR.CreateConstGEP1_32(IR.getInt64Ty(), &Arg, Word)));
  }
  CallInst *Call = IR.CreateCall(&OnShares, Args);
  Call->setCallingConv(OnShares.getCallingConv());
  Call->setAttributes(Given.removeFnAttributes(Context));
  IR.CreateRet(Call->getType()->isVoidTy() ? nullptr : Call);
  return Adapter;
}

} // namespace maskpass
