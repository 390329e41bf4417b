//===- Adapters.cpp - Functions that take an entry's arguments from memory ===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Adapters.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace maskpass::sim::compare {

static std::string addAdapter(Function &Plain, const Call &C, bool OnShares) {
  LLVMContext &Context = Plain.getContext();
  IRBuilder<> IR(Context);
  Type *Pointer = IR.getPtrTy();
  Function *Adapter = Function::Create(
      FunctionType::get(IR.getVoidTy(), {Pointer, Pointer}, false),
      GlobalValue::ExternalLinkage, "maskpass_adapter_", Plain.getParent());
  for (const StringRef Name :
       {"target-cpu", "target-features", "use-soft-float"})
    if (Plain.hasFnAttribute(Name))
      Adapter->addFnAttr(Plain.getFnAttribute(Name));
  Adapter->setDoesNotThrow();
  IR.SetInsertPoint(BasicBlock::Create(Context, "", Adapter));

  const auto Slot = [&](Type *T, unsigned Word) {
    return IR.CreateLoad(
        T, IR.CreateConstGEP1_32(Pointer, Adapter->getArg(1), Word));
  };
  const AttributeList Given = Plain.getAttributes();
  SmallVector<Value *> Arguments;
  SmallVector<AttributeSet> Attributes;
  const Argument *Next = Plain.arg_begin();
  Type *Result = Plain.getReturnType();
  for (unsigned I = 0; I < C.Passed; ++I) {
    const Buffer &B = C.Buffers[I];
    const bool Returned = B.What == Buffer::Result && !Plain.hasStructRetAttr();
    const Argument *Formal = Returned ? nullptr : Next++;
    Value *Place = Slot(Pointer, 2 * I);
    if (OnShares && B.Secret) {
      Arguments.append({Place, Slot(IR.getInt32Ty(), 2 * I + 1)});
      Attributes.resize(Arguments.size());
      if (B.What == Buffer::Result)
        Result = IR.getVoidTy();
    } else if (Formal) {
      const bool Loaded = B.What == Buffer::ByValue && !Formal->hasByValAttr();
      Arguments.push_back(Loaded ? IR.CreateLoad(Formal->getType(), Place)
                                 : Place);
      Attributes.push_back(Given.getParamAttrs(Formal->getArgNo()));
    }
  }

  SmallVector<Type *> Types;
  for (const Value *Argument : Arguments)
    Types.push_back(Argument->getType());
  CallInst *Called = IR.CreateCall(FunctionType::get(Result, Types, false),
                                   Adapter->getArg(0), Arguments);
  Called->setCallingConv(Plain.getCallingConv());
  Called->setAttributes(AttributeList::get(
      Context, {}, Result->isVoidTy() ? AttributeSet() : Given.getRetAttrs(),
      Attributes));
  if (!Result->isVoidTy()) {
    // A small struct comes back in an integer that may be wider than it is.
    Value *Whole =
        Result->isIntegerTy()
            ? IR.CreateZExtOrTrunc(Called, IR.getIntNTy(8 * C.Buffers[0].Bytes))
            : Called;
    IR.CreateStore(Whole, Slot(Pointer, 0));
  }
  IR.CreateRetVoid();
  return Adapter->getName().str();
}

void addAdapters(Function &Plain, Call &C) {
  C.PlainAdapter = addAdapter(Plain, C, false);
  C.SharesAdapter = addAdapter(Plain, C, true);
}

} // namespace maskpass::sim::compare
