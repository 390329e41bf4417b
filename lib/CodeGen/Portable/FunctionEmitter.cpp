//===- FunctionEmitter.cpp - LLVM IR for one shared function --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Every word that depends on a share passes through barrier(), and every
/// access to one is volatile. LLVM then knows nothing that would let it
/// re-associate a gadget, or merge or vectorise shares.

#include "FunctionEmitter.h"
#include "maskpass/CodeGen/Portable.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace maskpass {
namespace {

class FunctionEmitter {
public:
  FunctionEmitter(const Program &P, unsigned Index, const ModuleParts &Parts)
      : P(P), F(P.Functions[Index]), Parts(Parts), Out(*Parts.Functions[Index]),
        B(Out.getContext()), Word(B.getInt32Ty()), Values(F.Values.size()) {}
  void run();

private:
  Value *barrier(Value *V);
  /// An address is a pointer where it is Wide, and a word elsewhere.
  Value *fromPointer(Value *Pointer);
  Value *pointer(ValueId Address, int32_t Offset = 0);
  Value *get(ValueId V);

  void prologue();
  Value *compute(const Inst &I);
  Value *access(const Inst &I);
  Value *call(const Inst &I);
  BasicBlock *edge(const Edge &E);
  void terminate(const Block &From);

  BasicBlock *newBlock() {
    return BasicBlock::Create(Out.getContext(), "", &Out);
  }

  const Program &P;
  const Function &F;
  const ModuleParts &Parts;
  llvm::Function &Out;
  IRBuilder<> B;
  IntegerType *Word;
  std::vector<Value *> Values, Slots;
  std::vector<BasicBlock *> Blocks;
};

Value *FunctionEmitter::barrier(Value *V) {
  CallInst *Hidden = B.CreateCall(
      InlineAsm::get(FunctionType::get(V->getType(), {V->getType()}, false), "",
                     "=r,0", false),
      {V});
  Hidden->setDoesNotAccessMemory();
  Hidden->setDoesNotThrow();
  return Hidden;
}

Value *FunctionEmitter::fromPointer(Value *Pointer) {
  return P.Machine.WideAddresses ? Pointer : B.CreatePtrToInt(Pointer, Word);
}

Value *FunctionEmitter::pointer(ValueId Address, int32_t Offset) {
  Value *Base = get(Address);
  if (!Base->getType()->isPointerTy())
    Base = B.CreateIntToPtr(Base, B.getPtrTy());
  return Offset ? B.CreatePtrAdd(Base, B.getInt32(Offset)) : Base;
}

Value *FunctionEmitter::get(ValueId V) {
  switch (const Inst &I = F[V]; I.Code) {
  case Op::Const:
    return B.getInt32(I.Imm);
  case Op::SlotAddr:
    return Slots[I.Imm];
  case Op::SymbolAddr:
    return fromPointer(Parts.Symbols[I.Imm]);
  case Op::TableAddr:
    return fromPointer(Parts.Tables[I.Imm]);
  default:
    return Values[V];
  }
}

Value *FunctionEmitter::access(const Inst &I) {
  const bool Volatile = I.Mem.Volatile || I.Shows.What != Exposure::Public;
  Type *Moved = B.getIntNTy(8 * I.Mem.Bytes);
  const Align Known(I.Mem.Align);
  Value *Address = pointer(I.Args.back(), I.Imm);
  if (I.Code == Op::Load)
    return B.CreateZExt(B.CreateAlignedLoad(Moved, Address, Known, Volatile),
                        Word);
  B.CreateAlignedStore(B.CreateTrunc(get(I.Args[0]), Moved), Address, Known,
                       Volatile);
  return nullptr;
}

Value *FunctionEmitter::call(const Inst &I) {
  SmallVector<Value *> Args;
  for (ValueId Arg : I.Args)
    Args.push_back(get(Arg));
  if (I.Code == Op::Call) {
    Args.push_back(Out.getArg(Out.arg_size() - 1));
    return B.CreateCall(Parts.Functions[I.Imm], Args);
  }
  // Pass each word as the type that the callee declares.
  auto *Callee = dyn_cast<llvm::Function>(Parts.Symbols[I.Imm]);
  const bool Matches = Callee && Callee->arg_size() == Args.size();
  SmallVector<Type *> Types;
  for (auto [Index, Arg] : enumerate(Args)) {
    Type *Wanted = Matches ? Callee->getArg(Index)->getType() : Arg->getType();
    if (Arg->getType() == Word && Wanted->isPointerTy())
      Arg = B.CreateIntToPtr(Arg, Wanted);
    else if (Arg->getType() == Word && Wanted->isIntegerTy())
      Arg = B.CreateZExtOrTrunc(Arg, Wanted);
    Types.push_back(Arg->getType());
  }
  CallInst *Call = B.CreateCall(
      FunctionType::get(Callee ? Callee->getReturnType() : B.getVoidTy(), Types,
                        false),
      Parts.Symbols[I.Imm], Args);
  if (Callee)
    Call->setCallingConv(Callee->getCallingConv());
  if (Callee && Call->getFunctionType() == Callee->getFunctionType())
    Call->setAttributes(
        Callee->getAttributes().removeFnAttributes(Out.getContext()));
  return nullptr;
}

Value *FunctionEmitter::compute(const Inst &I) {
  switch (I.Code) {
  case Op::Load:
  case Op::Store:
    return access(I);
  case Op::Call:
  case Op::CallPlain:
    return call(I);
  case Op::Random:
    return Parts.Draw ? B.CreateCall(Parts.Draw, Out.getArg(Out.arg_size() - 1))
                      : emitRandomWord(B, P.Options);
  default: {
    SmallVector<Value *, 3> Args;
    for (ValueId Arg : I.Args)
      Args.push_back(get(Arg));
    return emitOperation(B, I, Args);
  }
  }
}

/// A block of its own, since both edges of a branch may have one target.
BasicBlock *FunctionEmitter::edge(const Edge &E) {
  const IRBuilderBase::InsertPointGuard Guard(B);
  BasicBlock *Between = newBlock();
  B.SetInsertPoint(Between);
  for (auto [Arg, Param] : zip_equal(E.Args, F.Blocks[E.To].Params))
    cast<PHINode>(Values[Param])
        ->addIncoming(F[Param].Wide ? pointer(Arg) : get(Arg), Between);
  B.CreateBr(Blocks[E.To]);
  return Between;
}

void FunctionEmitter::terminate(const Block &From) {
  switch (From.Ends) {
  case Block::Jump:
    B.CreateBr(edge(From.Edges[0]));
    break;
  case Block::Branch: {
    BasicBlock *Taken = edge(From.Edges[0]), *NotTaken = edge(From.Edges[1]);
    B.CreateCondBr(B.CreateIsNotNull(get(From.Value)), Taken, NotTaken);
    break;
  }
  case Block::Return:
    B.CreateRet(From.Value == NoValue
                    ? Constant::getNullValue(Out.getReturnType())
                    : get(From.Value));
    break;
  case Block::Trap:
    B.CreateIntrinsic(B.getVoidTy(), Intrinsic::trap, {});
    B.CreateUnreachable();
    break;
  }
}

void FunctionEmitter::prologue() {
  for (const Slot &S : F.Slots) {
    AllocaInst *Bytes = B.CreateAlloca(ArrayType::get(B.getInt8Ty(), S.Bytes));
    Bytes->setAlignment(Align(8));
    Slots.push_back(Bytes);
  }
  for (Value *&Address : Slots)
    Address = fromPointer(Address);
  Value *Mark = Out.getArg(Out.arg_size() - 1);
  Value *Here = B.CreateStackSave(), *Lowest = B.CreateLoad(B.getPtrTy(), Mark);
  B.CreateStore(B.CreateSelect(B.CreateICmpULT(Here, Lowest), Here, Lowest),
                Mark);
}

void FunctionEmitter::run() {
  for (const Block &From : F.Blocks) {
    B.SetInsertPoint(Blocks.emplace_back(newBlock()));
    for (auto [Index, Param] : enumerate(From.Params))
      Values[Param] =
          Blocks.size() == 1
              ? static_cast<Value *>(Out.getArg(Index))
              : B.CreatePHI(F[Param].Wide ? B.getPtrTy() : cast<Type>(Word), 2);
  }
  B.SetInsertPoint(Blocks[0]);
  prologue();
  for (auto [From, Start] : zip_equal(F.Blocks, Blocks)) {
    B.SetInsertPoint(Start);
    for (ValueId V : From.Insts) {
      Value *Result = compute(F[V]);
      // A declassified word is hidden too: its XORs must not join later ones.
      auto Exposed = [&](ValueId X) {
        return F[X].Shows.What != Exposure::Public;
      };
      const bool Hide = Exposed(V) || any_of(F[V].Args, Exposed);
      Values[V] = Result && Hide ? barrier(Result) : Result;
    }
    terminate(From);
  }
}

} // namespace

void emitFunction(const Program &P, unsigned Index, const ModuleParts &Parts) {
  FunctionEmitter(P, Index, Parts).run();
}

} // namespace maskpass
