//===- Portable.cpp - LLVM IR for a shared program ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file LLVM spills shares where it likes. So each function notes how deep the
/// stack has been, and the entry, a wrapper that holds no share, wipes all of
/// that before it returns.

#include "maskpass/CodeGen/Portable.h"
#include "FunctionEmitter.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace maskpass {
namespace {

/// For callees that are not ours, which may save registers that hold shares.
constexpr unsigned CalleeStackBytes = 512;

llvm::Function *declare(Module &M, const llvm::Function &Like,
                        const Twine &Name, Type *Result,
                        ArrayRef<Type *> Params) {
  auto *F = llvm::Function::Create(FunctionType::get(Result, Params, false),
                                   GlobalValue::InternalLinkage, Name, M);
  for (const Attribute &A : Like.getAttributes().getFnAttrs())
    if (A.isStringAttribute() && A.getKindAsString() != "zero-call-used-regs")
      F->addFnAttr(A);
  F->setUWTableKind(Like.getUWTableKind());
  // NoImplicitFloat keeps shares out of vector registers.
  for (Attribute::AttrKind Kind :
       {Attribute::NoInline, Attribute::NoUnwind, Attribute::NoRedZone,
        Attribute::NoImplicitFloat, Attribute::OptimizeForSize})
    F->addFnAttr(Kind);
  return F;
}

llvm::Function *declare(const Function &F, Module &M,
                        const llvm::Function &Like, bool IsEntry) {
  Type *Word = Type::getInt32Ty(M.getContext());
  Type *Pointer = PointerType::get(M.getContext(), 0);
  SmallVector<Type *> Params;
  for (ValueId Param : F.Blocks[0].Params)
    Params.push_back(F[Param].Wide ? Pointer : Word);
  Params.push_back(Pointer);
  const bool WideResult = any_of(F.Blocks, [&](const Block &B) {
    return B.Ends == Block::Return && B.Value != NoValue && F[B.Value].Wide;
  });
  return declare(M, Like, F.Name + (IsEntry ? ".shares" : ""),
                 WideResult ? Pointer : Word, Params);
}

/// LLVM does this itself for x86 and AArch64 only.
void clearScratchRegisters(IRBuilder<> &B, llvm::Function &Entry) {
  const Triple Machine(Entry.getParent()->getTargetTriple());
  SmallVector<std::string> Registers;
  if (Machine.isX86() || Machine.isAArch64()) {
    Entry.addFnAttr("zero-call-used-regs", "all-gpr");
  } else if (Machine.isRISCV()) {
    Registers = {"x5", "x6", "x7", "x10", "x11", "x12", "x13", "x14", "x15"};
    const StringRef Features =
        Entry.getFnAttribute("target-features").getValueAsString();
    if (!is_contained(split(Features, ','), "+e"))
      Registers.append({"x16", "x17", "x28", "x29", "x30", "x31"});
  } else if (Machine.isARM() || Machine.isThumb()) {
    Registers = {"r0", "r1", "r2", "r3", "r12"};
  }
  for (const std::string &Name : Registers)
    B.CreateCall(InlineAsm::get(
                     FunctionType::get(B.getVoidTy(), {B.getInt32Ty()}, false),
                     "", "{" + Name + "}", true),
                 {B.getInt32(0)});
}

/// Claims the stack down to Lowest again, and zeroes it.
void wipeStack(IRBuilder<> &B, llvm::Function &Entry, Value *Lowest) {
  Type *Size = B.getIntPtrTy(Entry.getParent()->getDataLayout());
  auto Number = [&](uint64_t N) { return ConstantInt::get(Size, N); };
  Value *Top = B.CreatePtrToInt(B.CreateStackSave(), Size);
  Value *Used = B.CreateSub(Top, B.CreatePtrToInt(Lowest, Size));
  Value *Bytes = B.CreateAnd(B.CreateAdd(Used, Number(CalleeStackBytes + 15)),
                             B.CreateNot(Number(15)));
  Value *Words = B.CreateLShr(Bytes, 2);
  Value *Area = B.CreateAlloca(B.getInt32Ty(), Words);

  BasicBlock *Before = B.GetInsertBlock();
  BasicBlock *Loop = BasicBlock::Create(B.getContext(), "wipe", &Entry);
  BasicBlock *After = BasicBlock::Create(B.getContext(), "", &Entry);
  B.CreateBr(Loop);
  B.SetInsertPoint(Loop);
  PHINode *Left = B.CreatePHI(Size, 2);
  Value *Next = B.CreateSub(Left, Number(1));
  B.CreateStore(B.getInt32(0), B.CreateGEP(B.getInt32Ty(), Area, Next),
                /*isVolatile=*/true);
  Left->addIncoming(Words, Before);
  Left->addIncoming(Next, Loop);
  B.CreateCondBr(B.CreateIsNull(Next), After, Loop);
  B.SetInsertPoint(After);
}

llvm::Function *emitEntry(const Program &P, StringRef Name,
                          llvm::Function &Body, const llvm::Function &Like) {
  llvm::Function *Entry =
      declare(*Body.getParent(), Like, Name, Body.getReturnType(),
              Body.getFunctionType()->params().drop_back());
  IRBuilder<> B(BasicBlock::Create(Body.getContext(), "", Entry));
  StructType *State = callStateType(Body.getContext(), P.Options);
  Value *Mark = B.CreateAlloca(State);
  if (P.Options.Rng == RngKind::Pool)
    B.CreateStore(B.getInt32(0),
                  B.CreateStructGEP(State, Mark, WordsLeftField));
  B.CreateStore(B.CreateStackSave(), Mark);
  SmallVector<Value *> Args(make_pointer_range(Entry->args()));
  Args.push_back(Mark);
  Value *Result = B.CreateCall(&Body, Args);
  wipeStack(B, *Entry, B.CreateLoad(B.getPtrTy(), Mark));
  clearScratchRegisters(B, *Entry);
  B.CreateRet(Result);
  return Entry;
}

} // namespace

Constant *emitTable(const Table &T, Module &M, const Twine &Name) {
  IntegerType *Entry = IntegerType::get(M.getContext(), 8 * T.EntryBytes);
  std::vector<Constant *> Entries;
  Entries.reserve(T.Entries.size());
  for (uint32_t Value : T.Entries)
    Entries.push_back(ConstantInt::get(Entry, Value & Entry->getBitMask()));
  ArrayType *Whole = ArrayType::get(Entry, Entries.size());
  auto *Global = new GlobalVariable(M, Whole, true, GlobalValue::PrivateLinkage,
                                    ConstantArray::get(Whole, Entries), Name);
  Global->setAlignment(Align(8));
  return Global;
}

Expected<std::vector<llvm::Function *>>
emitPortable(const Program &P, Module &M, const llvm::Function &Like,
             ArrayRef<unsigned> Bodies) {
  if (P.Options.Leakage == Model::Transition && P.Options.ModelChosen)
    return make_error<MaskError>(
        0,
        "MASK_MODEL_TRANSITION needs a Thumb-2 Cortex-M target, where MaskPass "
        "allocates the registers; use MASK_MODEL_VALUE");
  for (const Function &F : P.Functions)
    for (const Block &B : F.Blocks)
      for (ValueId V : B.Insts)
        if (F[V].Code == Op::Gadget)
          return make_error<MaskError>(
              F[V].Loc, "internal error: a gadget was not expanded");
  ModuleParts Parts;
  for (const Symbol &S : P.Symbols) {
    if (!Parts.Symbols.emplace_back(M.getNamedValue(S.Name)))
      return make_error<MaskError>(0, "internal error: the module has no '" +
                                          S.Name + "'");
  }
  for (const Table &T : P.Tables)
    Parts.Tables.push_back(emitTable(T, M, P.Functions[0].Name + ".table"));
  const unsigned First = !is_contained(Bodies, 0u);
  Parts.Functions.resize(P.Functions.size());
  for (unsigned Index = First; Index < P.Functions.size(); ++Index)
    Parts.Functions[Index] =
        declare(P.Functions[Index], M, Like, is_contained(Bodies, Index));
  if (P.Options.Rng == RngKind::Pool && P.Options.Order) {
    Parts.Draw = declare(M, Like, P.Functions[0].Name + ".draw",
                         Type::getInt32Ty(M.getContext()),
                         {PointerType::get(M.getContext(), 0)});
    emitBufferedDraw(*Parts.Draw, P.Options);
  }
  for (unsigned Index = First; Index < P.Functions.size(); ++Index)
    emitFunction(P, Index, Parts);
  std::vector<llvm::Function *> Entries;
  for (unsigned Index : Bodies)
    Entries.push_back(
        emitEntry(P, P.Functions[Index].Name, *Parts.Functions[Index], Like));
  return Entries;
}

Expected<llvm::Function *> emitPortable(const Program &P, Module &M,
                                        const llvm::Function &Like) {
  Expected<std::vector<llvm::Function *>> Entries =
      emitPortable(P, M, Like, 0u);
  if (!Entries)
    return Entries.takeError();
  return Entries->front();
}

} // namespace maskpass
