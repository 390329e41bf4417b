//===- GateWriter.cpp - From instructions on secrets to gates -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#include "GateWriter.h"

using namespace maskpass;
using namespace maskpass::composition;

void GateWriter::cover() {
  Flat.CallOfGate.resize(C.size(), Call);
  Flat.Tied.SiteOfUse.resize(useOf(C.size(), 0), Choices::None);
}

WireId GateWriter::reads(unsigned Side, uint32_t Site) {
  cover();
  Flat.Tied.SiteOfUse[useOf(C.size() - 1, Side)] = Site;
  return C.size() - 1;
}

WireId GateWriter::copyOf(FlatValue Value, uint32_t Site) {
  if (Value.What != FlatValue::Secret)
    return C.publicValue();
  C.copy(Value.Bits);
  return reads(0, Site);
}

FlatValue GateWriter::finish(InstId Id) {
  cover();
  ++Flat.Runs[Id];
  return {FlatValue::Secret, C.size() - 1, 0};
}

bool GateWriter::add(const Inst &I, const FlatValue *Args, uint32_t Site) {
  switch (I.Code) {
  case Op::Share:
  case Op::Not:
    copyOf(Args[0], Site);
    return true;
  case Op::Refresh:
  case Op::Declassify:
    ++Counts.Refreshes;
    C.refresh(copyOf(Args[0], Site));
    return true;
  case Op::Field: // CPRR is SNI, and a probe in it sees at most one share.
    if (I.Args.size() == 1)
      C.refresh(copyOf(Args[0], Site));
    else
      addBitwise(I, Args, Site);
    return Args[0].What == FlatValue::Secret &&
           Args[I.Args.size() - 1].What == FlatValue::Secret;
  case Op::Xor:
  case Op::And:
    addBitwise(I, Args, Site);
    return true;
  case Op::Select:
    addSelect(Args, Site);
    return Args[0].What != FlatValue::Secret;
  case Op::Shl:
  case Op::LShr:
  case Op::AShr:
  case Op::RotR:
  case Op::ByteSwap:
    if (Args[0].What != FlatValue::Secret || Args[1].What == FlatValue::Secret)
      return false;
    addMove(I.Code, Args[0].Bits, Args[1]);
    reads(0, Site);
    return true;
  default:
    return false;
  }
}

void GateWriter::addBitwise(const Inst &I, const FlatValue *Args,
                            uint32_t Site) {
  unsigned First = Args[0].What != FlatValue::Secret;
  FlatValue A = Args[First], B = Args[1 - First];
  if (B.What == FlatValue::Secret) {
    bool Pini = I.By == GadgetKind::Pini;
    ++(I.Code == Op::Xor ? Counts.Xors : Counts.Products);
    C.add(I.Code == Op::Xor ? Gate::Xor
          : Pini            ? Gate::PiniProduct
                            : Gate::Product,
          A.Bits, B.Bits);
    reads(0, Site);
    reads(1, Site + 1);
  } else if (I.Code == Op::Xor || A.What != FlatValue::Secret) {
    copyOf(A, Site + First);
  } else {
    B.What == FlatValue::Known ? C.mask(A.Bits, B.Bits)
                               : C.add(Gate::Mask, A.Bits);
    reads(0, Site + First);
  }
}

void GateWriter::addSelect(const FlatValue *Args, uint32_t Site) {
  if (Args[0].What == FlatValue::Known) {
    unsigned Chosen = Args[0].Bits ? 1 : 2;
    copyOf(Args[Chosen], Site + Chosen);
    return;
  }
  WireId A = copyOf(Args[1], Site + 1), B = copyOf(Args[2], Site + 2);
  C.bitXor(A, C.add(Gate::Mask, C.bitXor(A, B)));
}

WireId GateWriter::addMove(Op Code, WireId A, FlatValue Amount) {
  if (Code == Op::ByteSwap) {
    BitMap From{};
    for (int Bit = 0; Bit < 32; ++Bit)
      From[Bit] = Bit ^ 24;
    return C.move(A, From);
  }
  if (Amount.What != FlatValue::Known || Amount.Bits >= 32)
    return C.add(Gate::Mix, A);
  return Code == Op::Shl    ? C.shiftLeft(A, Amount.Bits)
         : Code == Op::LShr ? C.shiftRight(A, Amount.Bits)
         : Code == Op::AShr ? C.shiftRightSigned(A, Amount.Bits)
                            : C.rotateRight(A, Amount.Bits);
}
