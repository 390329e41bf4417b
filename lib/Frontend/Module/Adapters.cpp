//===- Adapters.cpp - Small functions between the ABI and words -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Module/ModuleFacts.h"

#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace maskpass {
namespace {

/// Room for a value of type T, and for the wider integers that it travels in.
Value *paddedSlot(IRBuilder<> &IR, Type *T, const DataLayout &DL) {
  constexpr unsigned Padding = 16;
  return IR.CreateAlloca(
      ArrayType::get(IR.getInt8Ty(), DL.getTypeAllocSize(T) + Padding));
}

void copy(IRBuilder<> &IR, Value *To, Value *From, Type *T,
          const DataLayout &DL) {
  const Align Alignment = std::min(DL.getABITypeAlign(T), Align(4));
  IR.CreateMemCpy(To, Alignment, From, Alignment, DL.getTypeAllocSize(T));
}

} // namespace

Function &ModuleFacts::adapterOf(const Entry &E) {
  Function &Source = *E.Source;
  if (Function *Known = Made.lookup(&Source))
    return *Known;
  IRBuilder<> IR(M.getContext());
  const bool Direct =
      !E.SecretResult && isWordResult(Source.getReturnType(), DL);
  SmallVector<Type *> Types;
  if (E.SecretResult)
    Types.push_back(IR.getPtrTy());
  for (const SourceParameter &P : E.Parameters)
    Types.push_back(P.What == SourceParameter::Public
                        ? Source.getArg(P.Pieces[0].Argument)->getType()
                        : IR.getPtrTy());
  if (!E.SecretResult && !Direct)
    Types.push_back(IR.getPtrTy());
  Function &Adapter = addTemporary(
      FunctionType::get(Direct ? Source.getReturnType() : IR.getVoidTy(), Types,
                        false),
      "maskpass.adapter");
  Made[&Source] = &Adapter;
  Adapters.insert(&Adapter);
  IR.SetInsertPoint(BasicBlock::Create(M.getContext(), "", &Adapter));

  // The one argument that no parameter claims is the place of a large result.
  Value *Result = E.SecretResult ? paddedSlot(IR, E.SecretResult, DL) : nullptr;
  SmallVector<Value *> Args(Source.arg_size(), Result);
  for (auto [Index, P] : enumerate(E.Parameters)) {
    Value *Given = Adapter.getArg(Index + bool(E.SecretResult));
    if (P.What != SourceParameter::SecretValue) {
      Args[P.Pieces[0].Argument] = Given;
      continue;
    }
    Value *Slot = paddedSlot(IR, P.Type, DL);
    copy(IR, Slot, Given, P.Type, DL);
    for (auto [Argument, Offset] : P.Pieces)
      Args[Argument] = P.Indirect
                           ? Slot
                           : IR.CreateLoad(Source.getArg(Argument)->getType(),
                                           IR.CreateConstGEP1_32(IR.getInt8Ty(),
                                                                 Slot, Offset));
  }

  Value *Returned = IR.CreateCall(&Source, Args);
  if (!Direct && !Returned->getType()->isVoidTy())
    IR.CreateStore(Returned,
                   Result ? Result : Adapter.getArg(Types.size() - 1));
  if (Result)
    copy(IR, Adapter.getArg(0), Result, E.SecretResult, DL);
  if (Adapter.getReturnType()->isVoidTy())
    IR.CreateRetVoid();
  else
    IR.CreateRet(Returned);
  return Adapter;
}

bool ModuleFacts::isPassedToThunk(const Value &Operand) {
  return isa<Instruction, Argument>(Operand);
}

Function &ModuleFacts::thunkOf(const Instruction &I, const Function &Like) {
  if (Function *Known = Made.lookup(&I))
    return *Known;
  IRBuilder<> IR(M.getContext());
  Function &Thunk =
      addTemporary(FunctionType::get(IR.getVoidTy(), {IR.getPtrTy()}, false),
                   "maskpass.plain");
  Made[&I] = &Thunk;
  for (StringRef Name : {"target-cpu", "target-features", "use-soft-float"})
    if (Like.hasFnAttribute(Name))
      Thunk.addFnAttr(Like.getFnAttribute(Name));
  if (Like.getFnAttribute("frame-pointer").getValueAsString() == "reserved")
    Thunk.addFnAttr("frame-pointer", "reserved");
  Thunk.setDoesNotThrow();
  IR.SetInsertPoint(BasicBlock::Create(M.getContext(), "", &Thunk));

  Instruction *Copy = I.clone();
  uint32_t Offset = 0;
  for (Use &Operand : Copy->operands())
    if (isPassedToThunk(*Operand)) {
      Type *T = Operand->getType();
      Operand = IR.CreateAlignedLoad(
          T, IR.CreateConstGEP1_32(IR.getInt8Ty(), Thunk.getArg(0), Offset),
          Align(4));
      Offset += alignTo(DL.getTypeStoreSize(T), ThunkAlign);
    }
  IR.Insert(Copy)->setDebugLoc(DebugLoc());
  if (!I.getType()->isVoidTy())
    IR.CreateAlignedStore(Copy, Thunk.getArg(0), Align(4));
  IR.CreateRetVoid();
  return Thunk;
}

} // namespace maskpass
