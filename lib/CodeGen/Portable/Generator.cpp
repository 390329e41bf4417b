//===- Generator.cpp - LLVM IR that draws a random word -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "maskpass/CodeGen/Portable.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

Value *maskpass::emitRandomWord(IRBuilderBase &B, const Settings &S) {
  llvm::Function *In = B.GetInsertBlock()->getParent();
  if (S.Rng == RngKind::Call)
    return B.CreateCall(
        In->getParent()->getOrInsertFunction("mask_random", B.getInt32Ty()));
  auto Read = [&](uint32_t Address) {
    return B.CreateAlignedLoad(
        B.getInt32Ty(), B.CreateIntToPtr(B.getInt32(Address), B.getPtrTy()),
        Align(4), /*isVolatile=*/true);
  };
  if (S.Rng == RngKind::Polling) {
    BasicBlock *Wait = BasicBlock::Create(B.getContext(), "", In);
    BasicBlock *Ready = BasicBlock::Create(B.getContext(), "", In);
    B.CreateBr(Wait);
    B.SetInsertPoint(Wait);
    Value *Bits = B.CreateAnd(Read(S.RngStatus), S.RngReady);
    B.CreateCondBr(B.CreateICmpEQ(Bits, B.getInt32(S.RngReady)), Ready, Wait);
    B.SetInsertPoint(Ready);
  }
  return Read(S.RngData);
}
