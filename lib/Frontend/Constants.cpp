//===- Constants.cpp - LLVM's constants and globals -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Integers.h"
#include "Memory.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace maskpass {

ObjectId Memory::objectOf(GlobalValue &G) {
  if (const auto Found = Globals.find(&G); Found != Globals.end())
    return Found->second;
  ModuleFacts &Facts = W.Try.Facts;
  Object O;
  O.Name = G.getName();
  O.Global = &G;
  auto *Data = dyn_cast<GlobalVariable>(&G);
  if (Data && Data->hasDefinitiveInitializer())
    O.Size = Facts.DL.getTypeAllocSize(Data->getValueType());
  if (G.isThreadLocal())
    W.fail("masked code cannot use the thread-local " + quoted(O.Name) +
           "; pass it as a parameter");
  if (const auto *Mark = Facts.Found.Globals.find(Data);
      Mark != Facts.Found.Globals.end()) {
    O.What = Object::Secret;
    O.Size = O.Dereferenceable =
        Facts.DL.getTypeAllocSize(Data->getValueType());
    O.Key = Data;
    O.Declared = Mark->second.Declared;
    O.Mark = W.Try.locate(Mark->second.Site);
    W.Try.MarkNames[O.Mark] = O.Name;
  } else if (isa<llvm::Function>(G) || (Data && Facts.isNeverWritten(*Data))) {
    O.What = Object::Constant;
  }
  return Globals[&G] = add(std::move(O));
}

/// Lays the elements of an aggregate over Out, which is zero.
static void place(Memory &Mem, Builder &B, const DataLayout &DL,
                  const Constant &C, uint64_t Offset, Datum &Out) {
  Type *T = C.getType();
  if (C.isNullValue() || isa<UndefValue>(C))
    return;
  if (T->isAggregateType() || T->isVectorTy()) {
    auto *Struct = dyn_cast<StructType>(T);
    for (unsigned I = 0; const Constant *Part = C.getAggregateElement(I); ++I)
      place(Mem, B, DL, *Part,
            Offset + (Struct ? DL.getStructLayout(Struct)->getElementOffset(I)
                             : I * DL.getTypeAllocSize(Part->getType())),
            Out);
    return;
  }
  for (auto [Index, Part] : enumerate(Mem.valueOf(C))) {
    const size_t At = Offset / 4 + Index, Shift = Offset % 4 * 8;
    Out[At] = Part.Ptr && !Shift
                  ? Part
                  : Word{B.bitXor(Out[At].V, B.shl(Mem.numberIn(Part), Shift))};
    if (Shift && At + 1 < Out.size())
      Out[At + 1].V = B.lshr(Part.V, 32 - Shift);
  }
}

Datum Memory::valueOf(const Constant &C) {
  const DataLayout &DL = W.Try.Facts.DL;
  Type *T = C.getType();
  Datum Out(divideCeil(DL.getTypeStoreSize(T), 4), {B.constant(0)});
  auto Number = [&](const APInt &Value) {
    for (auto [Part, Limb] :
         zip(Out, Integers(B, Value.getBitWidth()).constant(Value)))
      Part = {Limb};
    return Out;
  };
  if (const auto *Integer = dyn_cast<ConstantInt>(&C))
    return Number(Integer->getValue());
  if (const auto *Real = dyn_cast<ConstantFP>(&C))
    return Number(Real->getValueAPF().bitcastToAPInt());
  if (const auto *Alias = dyn_cast<GlobalAlias>(&C);
      Alias && !Alias->isInterposable())
    return valueOf(*Alias->getAliasee());
  if (const auto *G = dyn_cast<GlobalValue>(&C))
    return intern(to(objectOf(*const_cast<GlobalValue *>(G))));
  if (const auto *Element = dyn_cast<GEPOperator>(&C)) {
    APInt Offset(DL.getPointerSizeInBits(), 0);
    const Datum Start = valueOf(*cast<Constant>(Element->getPointerOperand()));
    if (Element->accumulateConstantOffset(DL, Offset))
      return intern(
          moved(Pointers[pointerIn(Start)], B.constant(Offset.getSExtValue())));
  } else if (const auto *Expression = dyn_cast<ConstantExpr>(&C)) {
    if (Expression->isCast()) {
      Datum Inner = valueOf(*Expression->getOperand(0));
      Inner.resize(Out.size(), {B.constant(0)});
      if (DL.getTypeSizeInBits(T) % 32 == 0)
        return T->isPointerTy() ? intern(Pointers[pointerIn(Inner)]) : Inner;
    }
  } else if (isa<ConstantData, ConstantAggregate>(C)) {
    place(*this, B, DL, C, 0, Out);
    return T->isPointerTy() ? intern(Pointers[pointerIn(Out)]) : Out;
  }
  W.fail("this constant expression on addresses is not supported; compute it "
         "in a statement");
  return Out;
}

std::optional<Word> Memory::constantAt(ObjectId Id, int64_t Offset,
                                       unsigned Bytes) {
  const Object &O = Objects[Id];
  auto *Data = dyn_cast_or_null<GlobalVariable>(O.Global);
  if (O.What != Object::Constant || !Data ||
      !(Data->isConstant() || Data->hasLocalLinkage()))
    return std::nullopt;
  if (!W.P.Symbols[W.Try.symbolOf(*Data)].Contents.empty()) {
    const std::optional<uint32_t> Value = tableEntry(Id, Offset, Bytes);
    return Value ? std::optional(Word{B.constant(*Value)}) : std::nullopt;
  }
  if (Offset + Bytes > O.Size)
    return std::nullopt;
  const DataLayout &DL = W.Try.Facts.DL;
  auto Fold = [&](Type *T, uint64_t At) {
    return ConstantFoldLoadFromConst(Data->getInitializer(), T, APInt(64, At),
                                     DL);
  };
  const Constant *C =
      Fold(IntegerType::get(Data->getContext(), 8 * Bytes), Offset);
  if (isa_and_nonnull<ConstantInt, UndefValue>(C))
    return valueOf(*C)[0];
  const unsigned Within = Offset % DL.getPointerSize();
  C = Fold(PointerType::get(Data->getContext(), 0), Offset - Within);
  if (C && Bytes == 4 && Within % 4 == 0)
    return valueOf(*C)[Within / 4];
  return std::nullopt;
}

} // namespace maskpass
