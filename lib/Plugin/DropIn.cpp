//===- DropIn.cpp - The entry under its own name and signature ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The drop-in shares its inputs, calls the entry on shares, recombines
/// the outputs and wipes the shares. Its edges handle plain secrets, by
/// definition.

#include "Plugin.h"

#include "maskpass/Portable/Portable.h"

#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace maskpass {
namespace {

/// The shares of one secret.
struct Buffer {
  const Parameter *Described;
  /// Where the plain value lies; may be null at run time.
  Value *Plain;
  Value *Own = nullptr;
  /// What is passed: Own, or another buffer that Plain lies over.
  Value *Shares = nullptr, *Stride = nullptr;

  uint32_t words() const {
    return std::max<uint32_t>(divideCeil(Described->Bytes, 4), 1);
  }
};

class DropInWriter {
public:
  DropInWriter(const MaskedEntry &E, llvm::Function &OnShares)
      : E(*E.Source), P(E.Code), F(*this->E.Source), OnShares(OnShares),
        DL(F.getParent()->getDataLayout()),
        IR(BasicBlock::Create(F.getContext(), "", &F)) {}

  void run() {
    Value *ResultPlace = collectBuffers();
    for (Buffer &B : Buffers) {
      B.Shares = B.Own = IR.CreateAlloca(
          ArrayType::get(IR.getInt32Ty(), B.words() * P.shares()));
      cast<AllocaInst>(B.Own)->setAlignment(Align(8));
      B.Stride = size(4 * B.words());
    }
    for (const Buffer &B : Buffers)
      ifGiven(B, [&] { share(B); });
    overlay();
    Value *Result = call();
    for (const Buffer &B : Buffers)
      if (B.Described->Written)
        ifGiven(B, [&] { unshare(B); });
    for (const Buffer &B : Buffers)
      repeat(0, B.words() * P.shares(),
             [&](Value *I) { store(IR.getInt32(0), B.Own, I); });
    if (F.getReturnType()->isVoidTy())
      IR.CreateRetVoid();
    else
      IR.CreateRet(E.SecretResult ? IR.CreateAlignedLoad(F.getReturnType(),
                                                         ResultPlace, Align(1))
                                  : Result);
  }

private:
  Value *size(uint64_t Bytes) {
    return IR.getIntN(DL.getPointerSizeInBits(), Bytes);
  }

  /// With room for the wider integers that a small struct travels in.
  Value *slotFor(const Parameter &Value) {
    constexpr unsigned Padding = 16;
    return IR.CreateAlloca(
        ArrayType::get(IR.getInt8Ty(), Value.Bytes + Padding));
  }

  Value *collectBuffers() {
    const Parameter *Described = P.Interface.Parameters.data();
    Value *Result = nullptr;
    if (E.SecretResult) {
      Result = F.hasStructRetAttr() ? F.getArg(0) : slotFor(*Described);
      Buffers.push_back({Described++, Result});
    }
    for (const SourceParameter &Source : E.Parameters) {
      const Parameter &Each = *Described++;
      Value *Plain = F.getArg(Source.Pieces[0].Argument);
      if (Source.What == SourceParameter::SecretValue && !Source.Indirect) {
        Plain = slotFor(Each);
        for (auto [Argument, Offset] : Source.Pieces) {
          Value *Piece = F.getArg(Argument);
          if (Piece->getType()->isIntegerTy(1))
            Piece = IR.CreateZExt(Piece, IR.getInt8Ty());
          IR.CreateAlignedStore(
              Piece, IR.CreateConstGEP1_32(IR.getInt8Ty(), Plain, Offset),
              Align(1));
        }
      }
      if (Source.What != SourceParameter::Public)
        Buffers.push_back({&Each, Plain});
    }
    return Result;
  }

  BasicBlock *addBlock() { return BasicBlock::Create(F.getContext(), "", &F); }

  void ifGiven(const Buffer &B, function_ref<void()> Body) {
    BasicBlock *Then = addBlock(), *Done = addBlock();
    IR.CreateCondBr(IR.CreateIsNull(B.Plain), Done, Then);
    IR.SetInsertPoint(Then);
    Body();
    IR.CreateBr(Done);
    IR.SetInsertPoint(Done);
  }

  void repeat(uint32_t Begin, uint32_t End, function_ref<void(Value *)> Body) {
    if (Begin >= End)
      return;
    BasicBlock *Before = IR.GetInsertBlock(), *Loop = addBlock(),
               *Done = addBlock();
    IR.CreateBr(Loop);
    IR.SetInsertPoint(Loop);
    PHINode *Index = IR.CreatePHI(IR.getInt32Ty(), 2);
    Body(Index);
    Value *Next = IR.CreateAdd(Index, IR.getInt32(1));
    Index->addIncoming(IR.getInt32(Begin), Before);
    Index->addIncoming(Next, IR.GetInsertBlock());
    MDNode *Rolled = MDNode::getDistinct(
        F.getContext(),
        {nullptr, MDNode::get(F.getContext(),
                              MDString::get(F.getContext(),
                                            "llvm.loop.unroll.disable"))});
    Rolled->replaceOperandWith(0, Rolled);
    IR.CreateCondBr(IR.CreateICmpNE(Next, IR.getInt32(End)), Loop, Done)
        ->setMetadata(LLVMContext::MD_loop, Rolled);
    IR.SetInsertPoint(Done);
  }

  // Volatile, so that LLVM neither drops the wipe nor calls memcpy on shares.
  Value *load(Type *T, Value *Array, Value *Index) {
    return IR.CreateLoad(T, IR.CreateGEP(T, Array, Index), true);
  }
  void store(Value *V, Value *Array, Value *Index) {
    IR.CreateStore(V, IR.CreateGEP(V->getType(), Array, Index), true);
  }
  void copyBytes(Value *To, Value *From, ByteRange Range) {
    repeat(Range.Begin, Range.End,
           [&](Value *I) { store(load(IR.getInt8Ty(), From, I), To, I); });
  }
  Value *shareAt(const Buffer &B, Value *Index) {
    return IR.CreateGEP(
        IR.getInt8Ty(), B.Shares,
        IR.CreateMul(IR.CreateZExt(Index, B.Stride->getType()), B.Stride));
  }

  void share(const Buffer &B) {
    Type *Word = IR.getInt32Ty();
    store(IR.getInt32(0), B.Own, IR.getInt32(B.words() - 1));
    copyBytes(B.Own, B.Plain, {0, B.Described->Bytes});
    repeat(1, P.shares(), [&](Value *Index) {
      Value *Share = shareAt(B, Index);
      repeat(0, B.words(),
             [&](Value *I) { store(emitRandomWord(IR, P.Options), Share, I); });
      for (ByteRange Field : B.Described->PublicFields)
        repeat(Field.Begin, std::min(Field.End, B.Described->Bytes),
               [&](Value *I) { store(IR.getInt8(0), Share, I); });
      repeat(0, B.words(), [&](Value *I) {
        store(IR.CreateXor(load(Word, B.Own, I), load(Word, Share, I)), B.Own,
              I);
      });
    });
  }

  void unshare(const Buffer &B) {
    repeat(0, B.Described->Bytes, [&](Value *I) {
      store(load(IR.getInt8Ty(), B.Shares, I), B.Plain, I);
      repeat(1, P.shares(), [&](Value *Index) {
        store(IR.CreateXor(load(IR.getInt8Ty(), B.Plain, I),
                           load(IR.getInt8Ty(), shareAt(B, Index), I)),
              B.Plain, I);
      });
    });
  }

  /// An output that lies over an input must do so in shares too.
  void overlay() {
    for (Buffer &Output : Buffers)
      for (Buffer &Input : Buffers) {
        if (!Output.Described->Written || Input.Described->Written)
          continue;
        const bool OutputFits =
            Output.Described->Bytes <= Input.Described->Bytes;
        Buffer &Guest = OutputFits ? Output : Input;
        const Buffer &Host = OutputFits ? Input : Output;
        Value *Same = IR.CreateICmpEQ(Output.Plain, Input.Plain);
        Guest.Shares = IR.CreateSelect(Same, Host.Shares, Guest.Shares);
        Guest.Stride = IR.CreateSelect(Same, Host.Stride, Guest.Stride);
      }
  }

  Value *call() {
    SmallVector<Value *> Args;
    const Buffer *Next = Buffers.data();
    auto PassSecret = [&] {
      Args.append({IR.CreateSelect(IR.CreateIsNull(Next->Plain), Next->Plain,
                                   Next->Shares),
                   Next->Stride});
      ++Next;
    };
    if (E.SecretResult)
      PassSecret();
    for (const SourceParameter &Source : E.Parameters)
      if (Source.What == SourceParameter::Public)
        Args.push_back(F.getArg(Source.Pieces[0].Argument));
      else
        PassSecret();
    CallInst *Call = IR.CreateCall(&OnShares, Args);
    Call->setCallingConv(OnShares.getCallingConv());
    Call->setAttributes(
        OnShares.getAttributes().removeFnAttributes(F.getContext()));
    return Call;
  }

  const Entry &E;
  const Program &P;
  llvm::Function &F, &OnShares;
  const DataLayout &DL;
  IRBuilder<> IR;
  std::vector<Buffer> Buffers;
};

} // namespace

std::string whyNoDropIn(const MaskedEntry &E) {
  for (const Parameter &P : E.Code.Interface.Parameters)
    if (P.What == Parameter::Secret && !P.Bytes && (P.Read || P.Written))
      return "'" + E.Source->Name + "' has no drop-in, since the size of '" +
             P.Name +
             "' is not known; declare that as an array [static N], or call "
             "MASK_ENTRY(" +
             E.Source->Name + ")";
  return "";
}

void replaceByDropIn(const MaskedEntry &E, llvm::Function &OnShares) {
  llvm::Function &F = *E.Source->Source;
  const GlobalValue::LinkageTypes Linkage = F.getLinkage();
  F.deleteBody();
  if (!whyNoDropIn(E).empty())
    return F.setComdat(nullptr);
  F.setLinkage(Linkage);
  // A `pure` or `const` on the source does not hold of drawing random words.
  F.removeFnAttr(Attribute::Memory);
  DropInWriter(E, OnShares).run();
}

} // namespace maskpass
