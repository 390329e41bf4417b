//===- PlainBuilder.cpp - LLVM IR with ifs and loops ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "PlainBuilder.h"

using namespace llvm;

namespace maskpass::dropin {

PlainBuilder::PlainBuilder(llvm::Function &F)
    : IRBuilder(BasicBlock::Create(F.getContext(), "", &F)), F(F) {}

BasicBlock *PlainBuilder::addBlock() {
  return BasicBlock::Create(F.getContext(), "", &F);
}

AllocaInst *PlainBuilder::local(Type *T, unsigned Alignment) {
  AllocaInst *Slot = IRBuilder<>(&F.getEntryBlock(), F.getEntryBlock().begin())
                         .CreateAlloca(T);
  Slot->setAlignment(Align(Alignment));
  return Slot;
}

AllocaInst *PlainBuilder::localBytes(uint64_t Bytes, unsigned Alignment) {
  return local(ArrayType::get(getInt8Ty(), alignTo(Bytes, 4)), Alignment);
}

IntegerType *PlainBuilder::sizeType() {
  return getIntPtrTy(F.getParent()->getDataLayout());
}

Value *PlainBuilder::size(int64_t Number) {
  return ConstantInt::getSigned(sizeType(), Number);
}

void PlainBuilder::ifThen(Value *Test, function_ref<void()> Body) {
  BasicBlock *Then = addBlock(), *Done = addBlock();
  CreateCondBr(Test, Then, Done);
  SetInsertPoint(Then);
  Body();
  CreateBr(Done);
  SetInsertPoint(Done);
}

void PlainBuilder::trapIf(Value *Test) {
  if (!Trap) {
    const InsertPointGuard Guard(*this);
    SetInsertPoint(Trap = addBlock());
    CreateIntrinsic(getVoidTy(), Intrinsic::trap, {});
    CreateUnreachable();
  }
  BasicBlock *Done = addBlock();
  CreateCondBr(Test, Trap, Done);
  SetInsertPoint(Done);
}

void PlainBuilder::repeat(Value *Begin, Value *End,
                          function_ref<void(Value *)> Body) {
  BasicBlock *Before = GetInsertBlock(), *Loop = addBlock(), *Done = addBlock();
  CreateBr(Loop);
  SetInsertPoint(Loop);
  PHINode *Index = CreatePHI(sizeType(), 2);
  Body(Index);
  Value *Next = CreateAdd(Index, size(1));
  Index->addIncoming(Begin, Before);
  Index->addIncoming(Next, GetInsertBlock());
  MDNode *Rolled = MDNode::getDistinct(
      Context,
      {nullptr,
       MDNode::get(Context,
                   MDString::get(Context, "llvm.loop.unroll.disable"))});
  Rolled->replaceOperandWith(0, Rolled);
  CreateCondBr(CreateICmpNE(Next, End), Loop, Done)
      ->setMetadata(LLVMContext::MD_loop, Rolled);
  SetInsertPoint(Done);
}

void PlainBuilder::repeat(uint32_t Begin, uint32_t End,
                          function_ref<void(Value *)> Body) {
  if (Begin + 1 == End)
    Body(size(Begin));
  else if (Begin < End)
    repeat(size(Begin), size(End), Body);
}

Value *PlainBuilder::load(Type *T, Value *Array, Value *Index) {
  return CreateLoad(T, CreateGEP(T, Array, Index), true);
}

Value *PlainBuilder::loadByte(Value *Array, Value *Index) {
  return load(getInt8Ty(), Array, Index);
}

void PlainBuilder::store(Value *V, Value *Array, Value *Index) {
  CreateStore(V, CreateGEP(V->getType(), Array, Index), true);
}

void PlainBuilder::clearWords(Value *Array, uint32_t Words) {
  repeat(0, Words, [&](Value *I) { store(getInt32(0), Array, I); });
}

llvm::Function &addFunction(llvm::Function &Like, const Twine &Name,
                            Type *Result, ArrayRef<Type *> Params) {
  llvm::Function *F = llvm::Function::Create(
      FunctionType::get(Result, Params, false), GlobalValue::InternalLinkage,
      Name, Like.getParent());
  for (const Attribute &A : Like.getAttributes().getFnAttrs())
    if (A.isStringAttribute())
      F->addFnAttr(A);
  F->addFnAttr("no-builtins");
  F->setUWTableKind(Like.getUWTableKind());
  for (Attribute::AttrKind Kind :
       {Attribute::NoInline, Attribute::NoUnwind, Attribute::OptimizeForSize})
    F->addFnAttr(Kind);
  return *F;
}

} // namespace maskpass::dropin
