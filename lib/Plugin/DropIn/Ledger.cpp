//===- Ledger.cpp - What a dry run has done to each byte ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Ledger.h"

using namespace llvm;

namespace maskpass::dropin {
namespace {

struct Rule {
  uint8_t Forbids, Clears, Sets;
};

/// By Usage: in the window that is accessed, then in any other over that byte.
constexpr Rule Rules[] = {
    {Stale, 0, Wanted},
    {0, Stale | MaybeWritten, Written},
    {Stale, 0, MaybeWritten | Wanted},
    {Written | MaybeWritten, 0, 0},
    {0, Written | MaybeWritten, Stale},
    {Written | MaybeWritten, 0, Stale},
};
constexpr unsigned Uses = 3, UseBits = 2;

/// One field of Rules[Index], from a word that has a nibble for each rule.
Value *ruleField(PlainBuilder &IR, Value *Index, uint8_t Rule::*Field) {
  uint32_t Packed = 0;
  for (const Rule &R : reverse(Rules))
    Packed = Packed << 4 | R.*Field;
  Value *Shifted = IR.CreateLShr(IR.size(Packed), IR.CreateShl(Index, 2));
  return IR.CreateTrunc(IR.CreateAnd(Shifted, 15), IR.getInt8Ty());
}

/// A size and a Usage in one argument, so that all four travel in registers.
Value *request(PlainBuilder &IR, uint32_t Bytes, Usage How) {
  return IR.size(int64_t(Bytes) << UseBits | unsigned(How));
}

/// Defines a function of (ptr, ptr, size_t, size_t), once for each entry.
llvm::Function &
routine(PlainBuilder &Caller, llvm::Function &Like, StringRef Suffix,
        function_ref<void(PlainBuilder &, llvm::Function &)> Define) {
  const std::string Name = (Like.getName() + Suffix).str();
  if (llvm::Function *Known = Like.getParent()->getFunction(Name))
    return *Known;
  Type *Pointer = Caller.getPtrTy(), *Size = Caller.sizeType();
  llvm::Function &F = addFunction(Like, Name, Caller.getVoidTy(),
                                  {Pointer, Pointer, Size, Size});
  PlainBuilder IR(F);
  Define(IR, F);
  IR.CreateRetVoid();
  return F;
}

/// (windows, flags of the window that is accessed or null, address, request)
void defineVisit(PlainBuilder &IR, llvm::Function &F) {
  Value *Address = F.getArg(2), *Bytes = IR.CreateLShr(F.getArg(3), UseBits);
  Value *How = IR.CreateAnd(F.getArg(3), (1 << UseBits) - 1);
  BasicBlock *Start = IR.GetInsertBlock(), *Loop = IR.addBlock(),
             *Done = IR.addBlock();
  IR.CreateBr(Loop);
  IR.SetInsertPoint(Loop);
  PHINode *Each = IR.CreatePHI(IR.getPtrTy(), 2);
  Value *Room = Window::get(IR, Each, 0, Window::Room);
  Value *Offset =
      IR.CreateSub(Address, IR.number(Window::get(IR, Each, 0, Window::Plain)));
  Value *Inside = IR.CreateICmpULT(Offset, Room);
  Value *FromBelow = IR.CreateAnd(IR.CreateICmpULT(IR.CreateNeg(Offset), Bytes),
                                  IR.CreateIsNotNull(Room));
  IR.ifThen(IR.CreateOr(Inside, FromBelow), [&] {
    Value *Flags = Window::get(IR, Each, 0, Window::Flags);
    Value *Index = IR.CreateSelect(IR.CreateICmpEQ(Flags, F.getArg(1)), How,
                                   IR.CreateAdd(How, IR.size(Uses)));
    Value *Forbids = ruleField(IR, Index, &Rule::Forbids);
    Value *Keeps = IR.CreateNot(ruleField(IR, Index, &Rule::Clears));
    Value *Sets = ruleField(IR, Index, &Rule::Sets);
    Value *Last = IR.CreateAdd(Offset, Bytes);
    Value *ToEnd =
        IR.CreateOr(IR.CreateIsNull(Bytes), IR.CreateICmpUGT(Last, Room));
    Value *Begin = IR.CreateSelect(Inside, Offset, IR.size(0));
    IR.repeat(Begin, IR.CreateSelect(ToEnd, Room, Last), [&](Value *I) {
      Value *Old = IR.loadByte(Flags, I);
      IR.trapIf(IR.CreateIsNotNull(IR.CreateAnd(Old, Forbids)));
      IR.store(IR.CreateOr(IR.CreateAnd(Old, Keeps), Sets), Flags, I);
    });
  });
  Value *Next = Window::at(IR, Each, 1);
  Value *More = IR.CreateIsNotNull(Window::get(IR, Next, 0, Window::Flags));
  Each->addIncoming(F.getArg(0), Start);
  Each->addIncoming(Next, IR.GetInsertBlock());
  IR.CreateCondBr(More, Loop, Done);
  IR.SetInsertPoint(Done);
}

llvm::Function &visitRoutine(PlainBuilder &IR, llvm::Function &Like) {
  return routine(IR, Like, ".visit", defineVisit);
}

} // namespace

Value *Window::at(PlainBuilder &IR, Value *Windows, unsigned Index,
                  Field Which) {
  return IR.CreateConstGEP1_32(IR.getPtrTy(), Windows, Index * Fields + Which);
}

Value *Window::get(PlainBuilder &IR, Value *Windows, unsigned Index,
                   Field Which) {
  return IR.CreateLoad(Which == Room ? cast<Type>(IR.sizeType())
                                     : IR.getPtrTy(),
                       at(IR, Windows, Index, Which));
}

void emitPublicVisit(PlainBuilder &IR, llvm::Function &Like, Value *Windows,
                     Value *Address, uint32_t Bytes, Usage How) {
  IR.CreateCall(&visitRoutine(IR, Like),
                {Windows, ConstantPointerNull::get(IR.getPtrTy()),
                 IR.number(Address), request(IR, Bytes, How)});
}

void emitSecretVisit(PlainBuilder &IR, llvm::Function &Like, Value *Windows,
                     unsigned Index, Value *Offset, uint32_t Bytes, Usage How) {
  // (windows, the window that is accessed, offset, request)
  auto Define = [&](PlainBuilder &In, llvm::Function &F) {
    Value *Own = F.getArg(1), *Begin = F.getArg(2);
    Value *Plain = Window::get(In, Own, 0, Window::Plain);
    // The entry gets the null pointer too, and may never use it.
    In.ifThen(In.CreateIsNotNull(Plain), [&] {
      Value *Room = Window::get(In, Own, 0, Window::Room);
      In.trapIf(In.CreateICmpUGT(Begin, Room));
      Value *Count = In.CreateLShr(F.getArg(3), UseBits);
      In.trapIf(In.CreateICmpUGT(Count, In.CreateSub(Room, Begin)));
      Value *Flags = Window::get(In, Own, 0, Window::Flags);
      In.CreateCall(&visitRoutine(In, Like),
                    {F.getArg(0), Flags, In.CreateAdd(In.number(Plain), Begin),
                     F.getArg(3)});
    });
  };
  IR.CreateCall(&routine(IR, Like, ".visit_secret", Define),
                {Windows, Window::at(IR, Windows, Index),
                 IR.CreateSExt(Offset, IR.sizeType()),
                 request(IR, Bytes, How)});
}

} // namespace maskpass::dropin
