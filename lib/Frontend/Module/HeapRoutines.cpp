//===- HeapRoutines.cpp - Plain code around the allocator -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "HeapRoutines.h"
#include "ModuleFacts.h"

#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace maskpass {
namespace {

/// Write gets a builder and the operands, unless the routine exists already.
llvm::Function &routine(const Twine &Name, const llvm::Function &Like,
                        Module &M,
                        function_ref<void(IRBuilder<> &, Value *)> Write) {
  if (llvm::Function *Known = M.getFunction(Name.str()))
    return *Known;
  IRBuilder<> IR(M.getContext());
  llvm::Function *F = llvm::Function::Create(
      FunctionType::get(IR.getVoidTy(), {IR.getPtrTy()}, false),
      GlobalValue::InternalLinkage, Name, M);
  for (StringRef Key : {"target-cpu", "target-features", "use-soft-float"})
    if (Like.hasFnAttribute(Key))
      F->addFnAttr(Like.getFnAttribute(Key));
  if (Like.getFnAttribute("frame-pointer").getValueAsString() == "reserved")
    F->addFnAttr("frame-pointer", "reserved");
  F->addFnAttr("no-builtins");
  F->addFnAttr(Attribute::OptimizeForSize);
  F->setDoesNotThrow();
  IR.SetInsertPoint(BasicBlock::Create(M.getContext(), "", F));
  Write(IR, F->getArg(0));
  IR.CreateRetVoid();
  return *F;
}

void when(IRBuilder<> &IR, Value *Test, function_ref<void()> Body) {
  llvm::Function *F = IR.GetInsertBlock()->getParent();
  BasicBlock *Then = BasicBlock::Create(IR.getContext(), "", F),
             *After = BasicBlock::Create(IR.getContext(), "", F);
  IR.CreateCondBr(Test, Then, After);
  IR.SetInsertPoint(Then);
  Body();
  IR.CreateBr(After);
  IR.SetInsertPoint(After);
}

/// Volatile, since nothing reads what is zeroed before it is freed.
void zero(IRBuilder<> &IR, Value *Block, Value *Stride, unsigned Shares) {
  Value *Words = IR.CreateLShr(IR.CreateMul(Stride, IR.getInt32(Shares)), 2);
  when(IR, IR.CreateIsNotNull(Words), [&] {
    BasicBlock *Before = IR.GetInsertBlock();
    BasicBlock *Loop =
                   BasicBlock::Create(IR.getContext(), "", Before->getParent()),
               *Done =
                   BasicBlock::Create(IR.getContext(), "", Before->getParent());
    IR.CreateBr(Loop);
    IR.SetInsertPoint(Loop);
    PHINode *Index = IR.CreatePHI(IR.getInt32Ty(), 2);
    IR.CreateAlignedStore(IR.getInt32(0),
                          IR.CreateGEP(IR.getInt32Ty(), Block, Index), Align(4),
                          true);
    Value *Next = IR.CreateAdd(Index, IR.getInt32(1));
    Index->addIncoming(IR.getInt32(0), Before);
    Index->addIncoming(Next, Loop);
    IR.CreateCondBr(IR.CreateICmpULT(Next, Words), Loop, Done);
    IR.SetInsertPoint(Done);
  });
}

Value *call(IRBuilder<> &IR, llvm::Function &Callee, ArrayRef<Value *> Args) {
  CallInst *Call = IR.CreateCall(&Callee, Args);
  Call->setCallingConv(Callee.getCallingConv());
  return Call;
}

} // namespace

llvm::Function &allocateRoutine(llvm::Function &Allocator, unsigned Shares,
                                const llvm::Function &Like) {
  return routine(
      "maskpass.allocate." + Allocator.getName() + Twine(Shares), Like,
      *Allocator.getParent(), [&](IRBuilder<> &IR, Value *Operands) {
        Value *Stride =
            IR.CreateAlignedLoad(IR.getInt32Ty(), Operands, Align(4));
        IR.CreateAlignedStore(Constant::getNullValue(IR.getPtrTy()), Operands,
                              Align(4));
        Value *Given = IR.CreateConstGEP1_32(IR.getInt8Ty(), Operands,
                                             ModuleFacts::ThunkAlign);
        IR.CreateAlignedStore(IR.getInt32(0), Given, Align(4));
        when(IR, IR.CreateIsNotNull(Stride), [&] {
          SmallVector<Value *> Args = {IR.getInt32(Shares), Stride};
          const bool Zeroes = Allocator.arg_size() == 2;
          if (!Zeroes)
            Args = {IR.CreateMul(Args[0], Args[1])};
          for (auto [Arg, Formal] : zip_equal(Args, Allocator.args()))
            Arg = IR.CreateZExtOrTrunc(Arg, Formal.getType());
          Value *Block = call(IR, Allocator, Args);
          when(IR, IR.CreateIsNotNull(Block), [&] {
            IR.CreateAlignedStore(Block, Operands, Align(4));
            IR.CreateAlignedStore(Stride, Given, Align(4));
            if (!Zeroes)
              zero(IR, Block, Stride, Shares);
          });
        });
      });
}

llvm::Function &releaseRoutine(llvm::Function &Free, unsigned Shares,
                               const llvm::Function &Like) {
  return routine(
      Shares ? "maskpass.release." + std::to_string(Shares)
             : "maskpass.plain.free",
      Like, *Free.getParent(), [&](IRBuilder<> &IR, Value *Operands) {
        Value *Block = IR.CreateAlignedLoad(IR.getPtrTy(), Operands, Align(4));
        if (Shares)
          zero(IR, Block,
               IR.CreateAlignedLoad(
                   IR.getInt32Ty(),
                   IR.CreateConstGEP1_32(IR.getInt8Ty(), Operands,
                                         ModuleFacts::ThunkAlign),
                   Align(4)),
               Shares);
        call(IR, Free, {Block});
      });
}

} // namespace maskpass
