//===- ConstantReader.cpp - LLVM's constants, and constant memory ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "ConstantReader.h"
#include "Values/Integers.h"

#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace maskpass {

/// Lays the elements of an aggregate over Out, which is zero.
void ConstantReader::place(const Constant &C, uint64_t Offset, Datum &Out) {
  Type *T = C.getType();
  if (C.isNullValue() || isa<UndefValue>(C))
    return;
  if (T->isAggregateType() || T->isVectorTy()) {
    auto *Struct = dyn_cast<StructType>(T);
    for (unsigned I = 0; const Constant *Part = C.getAggregateElement(I); ++I)
      place(*Part,
            Offset + (Struct ? DL.getStructLayout(Struct)->getElementOffset(I)
                             : I * DL.getTypeAllocSize(Part->getType())),
            Out);
    return;
  }
  for (auto [Index, Part] : enumerate(valueOf(C))) {
    const size_t At = Offset / 4 + Index, Shift = Offset % 4 * 8;
    Out[At] =
        Part.Ptr && !Shift
            ? Part
            : Word{B.bitXor(Out[At].V, B.shl(Pointers.numberIn(Part), Shift))};
    if (Shift && At + 1 < Out.size())
      Out[At + 1].V = B.lshr(Part.V, 32 - Shift);
  }
}

Datum ConstantReader::valueOf(const Constant &C) {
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
    return Pointers.intern(
        Pointers.to(Objects.objectOf(*const_cast<GlobalValue *>(G))));
  if (const auto *Element = dyn_cast<GEPOperator>(&C)) {
    APInt Offset(DL.getPointerSizeInBits(), 0);
    const Datum Start = valueOf(*cast<Constant>(Element->getPointerOperand()));
    if (Element->accumulateConstantOffset(DL, Offset))
      return Pointers.intern(Pointers.moved(Pointers[Pointers.pointerIn(Start)],
                                            B.constant(Offset.getSExtValue())));
  } else if (const auto *Expression = dyn_cast<ConstantExpr>(&C)) {
    if (Expression->isCast()) {
      Datum Inner = valueOf(*Expression->getOperand(0));
      Inner.resize(Out.size(), {B.constant(0)});
      if (DL.getTypeSizeInBits(T) % 32 == 0)
        return T->isPointerTy()
                   ? Pointers.intern(Pointers[Pointers.pointerIn(Inner)])
                   : Inner;
    }
  } else if (isa<ConstantData, ConstantAggregate>(C)) {
    place(C, 0, Out);
    return T->isPointerTy() ? Pointers.intern(Pointers[Pointers.pointerIn(Out)])
                            : Out;
  }
  W.fail("this constant expression on addresses is not supported; compute it "
         "in a statement");
  return Out;
}

std::optional<Word> ConstantReader::constantAt(ObjectId Id, int64_t Offset,
                                               unsigned Bytes) {
  const Object &O = Objects[Id];
  auto *Data = dyn_cast_or_null<GlobalVariable>(O.Global);
  if (O.What != Object::Constant || !Data ||
      !(Data->isConstant() || Data->hasLocalLinkage()))
    return std::nullopt;
  if (!W.P.Symbols[Try.symbolOf(*Data)].Contents.empty()) {
    const std::optional<uint32_t> Value = tableEntry(Id, Offset, Bytes);
    return Value ? std::optional(Word{B.constant(*Value)}) : std::nullopt;
  }
  if (Offset + Bytes > O.Size)
    return std::nullopt;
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

std::optional<uint32_t> ConstantReader::tableEntry(ObjectId Id, int64_t Offset,
                                                   unsigned Bytes) {
  const Object &O = Objects[Id];
  if (Offset < 0 || Offset + Bytes > O.Size)
    return std::nullopt;
  if (O.isTracked()) {
    for (unsigned I = 0; I < Bytes; ++I)
      if (Cache.contents(Id).at(Offset + I).Where == Cell::InMemory)
        return std::nullopt;
    return W.F.constant(Cache.gather(Cache.contents(Id), Offset, Bytes).V);
  }
  auto *Data = dyn_cast_or_null<GlobalVariable>(O.Global);
  if (O.What != Object::Constant || !Data)
    return std::nullopt;
  const std::vector<uint8_t> &Known = W.P.Symbols[Try.symbolOf(*Data)].Contents;
  if (!Known.empty()) {
    uint32_t Value = 0;
    for (unsigned I = 0; I < Bytes; ++I)
      Value |= uint32_t(Known[Offset + I]) << 8 * I;
    return Value;
  }
  const auto *Number = dyn_cast_or_null<ConstantInt>(ConstantFoldLoadFromConst(
      Data->getInitializer(), IntegerType::get(Data->getContext(), 8 * Bytes),
      APInt(64, Offset), DL));
  return Number ? std::optional(Number->getZExtValue()) : std::nullopt;
}

} // namespace maskpass
