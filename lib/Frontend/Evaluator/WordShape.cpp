//===- WordShape.cpp - What one word can be where paths meet --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "WordShape.h"

using namespace llvm;

namespace maskpass {

bool NumberShape::absorbBits(uint32_t Secret, uint32_t Public, LocId From,
                             uint32_t Width, bool Widen) {
  const uint32_t NewSecret = Secret & ~SecretBits;
  const uint32_t NewPublic = Public & ~(PublicBits | SecretBits | Secret);
  if (NewSecret)
    Mark = From;
  SecretBits |= Secret;
  PublicBits |= Public;
  // Secret bits get two chances to settle, since fields and flags often do.
  constexpr unsigned Chances = 2;
  if (Widen && (NewSecret & Width) && ++Growths > Chances)
    SecretBits |= Width;
  if (Widen && (NewPublic & Width))
    PublicBits |= Width;
  return (NewSecret | NewPublic) & Width;
}

bool NumberShape::absorb(Workspace &W, ValueId V, const Bounds &Known,
                         uint32_t Width, bool Widen) {
  if (Complete)
    return false;
  bool Grew = !Varies && V != First;
  Varies |= Grew;
  const auto [Secret, Public] = W.bitsOf(V);
  Grew |= absorbBits(Secret, Public, W.markOf(V), Width, Widen);
  if (SecretBits)
    return Grew;

  const uint32_t One = W.B.knownOne(V);
  if (!Range)
    FixedValue = One;
  const uint32_t Agree = FixedBits & (One | ~Public) & ~(One ^ FixedValue);
  const uint32_t Fixed = maskTrailingOnes<uint32_t>(countr_one(Agree));
  Grew |= Fixed != FixedBits;
  FixedBits = Fixed;

  Latest = W.Ranges.of(V, Known);
  Span Wider = Range ? Range->joined(Latest) : Latest;
  if (Widen && Range && Wider.Min < Range->Min)
    Wider.Min = Wider.Min >= Ceiling.Min ? Ceiling.Min : -Span::Limit;
  if (Widen && Range && Wider.Max > Range->Max)
    Wider.Max = Wider.Max <= Ceiling.Max ? Ceiling.Max : Span::Limit;
  Grew |= !(Range == Wider);
  Range = Wider;
  return Grew;
}

bool NumberShape::forgetRange() {
  const bool WasKnown = !SecretBits && (FixedBits || !(Range == Span()));
  Varies = true;
  FixedBits = 0;
  Range = Span();
  return WasKnown;
}

void NumberShape::recall(const NumberShape &Earlier) {
  if (Complete || !Earlier.Varies)
    return;
  Varies = true;
  absorbBits(Earlier.SecretBits, Earlier.PublicBits, Earlier.Mark, ~0u, false);
  if (!Range || !Earlier.Range) {
    forgetRange();
    return;
  }
  FixedBits = maskTrailingOnes<uint32_t>(countr_one(
      FixedBits & Earlier.FixedBits & ~(FixedValue ^ Earlier.FixedValue)));
  Range = Range->joined(*Earlier.Range);
}

uint32_t NumberShape::residue(uint32_t Width) const {
  return Range && !SecretBits ? FixedValue & FixedBits & Width : 0;
}

ValueId NumberShape::open(Workspace &W, uint32_t Width) {
  Builder &B = W.B;
  if (!Varies)
    return First;
  const uint32_t Secret = SecretBits & Width;
  uint32_t Public = PublicBits & ~SecretBits & Width;
  ValueId Value = B.constant(0);
  if (Public) {
    const uint32_t Residue = residue(Width);
    const bool Described = Range && !SecretBits;
    Value = B.addParam(B.Current, SharingDomain::Public,
                       ~Public | (Described ? FixedBits : 0));
    Span Rest = Described ? *Range : Span();
    if (Residue)
      Rest = {Rest.Min == -Span::Limit ? Rest.Min : Rest.Min - Residue,
              Rest.Max == Span::Limit ? Rest.Max : Rest.Max - Residue,
              Rest.Anchor - Residue, Rest.Step};
    W.Ranges.setParam(Value, Rest);
    Value = B.withConstant(Op::Add, Value, Residue);
  }
  if (Secret) {
    const ValueId Param =
        B.addParam(B.Current, SharingDomain::Boolean, ~Secret);
    W.setMark(Param, Mark);
    Value = B.bitXor(Value, Param);
  }
  return Value;
}

void NumberShape::pass(Workspace &W, ValueId V, uint32_t Width,
                       Edge &Along) const {
  Builder &B = W.B;
  if (!Varies)
    return;
  if (const uint32_t Public = PublicBits & ~SecretBits & Width)
    Along.Args.push_back(B.withConstant(
        Op::Add, SecretBits ? B.mask(V, Public) : V, -residue(Width)));
  if (const uint32_t Secret = SecretBits & Width)
    Along.Args.push_back(B.asSecret(B.mask(V, Secret)));
}

WordShape::WordShape(Memory &Mem, Workspace &W, Word First, const Bounds &Known,
                     uint32_t Width)
    : Number(First.V), First(First) {
  if (First.Ptr)
    becomePointer(Mem, W, First, Known);
  else
    Number.absorb(W, First.V, Known, Width, false);
}

void WordShape::becomePointer(Memory &Mem, Workspace &W, Word Start,
                              const Bounds &Known) {
  Address = Mem.Pointers.asPointer(Start);
  High = Start.High;
  Number = NumberShape(Address->Offset);
  Number.absorb(W, Address->Offset, Known, ~0u, false);
}

bool WordShape::absorb(Memory &Mem, Workspace &W, Word Next,
                       const Bounds &Known, uint32_t Width, bool Widen) {
  if (Address && !Next.Ptr && W.F.constant(Next.V) != 0u) {
    // A pointer that meets a number is only a number from then on.
    Mem.Pointers.numberIn(First);
    for (ObjectId Id : Address->Targets)
      if (Mem.Objects[Id].isTracked())
        W.fail("a variable holds a pointer to masked memory on one path and a "
               "number on another; use two variables");
    Address.reset();
    Number = NumberShape();
    Number.forgetRange();
    Number.absorbBits(0, ~0u, 0, ~0u, false);
    Number.absorb(W, Next.V, Known, Width, Widen);
    return true;
  }
  if (!Address && Next.Ptr &&
      (Number.Varies || First.V == NoValue || W.F.constant(First.V) != 0u))
    Next = {Mem.Pointers.numberIn(Next)};
  if (!Address && !Next.Ptr)
    return Number.absorb(W, Next.V, Known, Width, Widen);
  if (Number.Complete || (Same && Mem.Pointers.areSame(First, Next)))
    return false;

  bool Grew = std::exchange(Same, false);
  if (!Address) {
    // The null pointer's own values would not outlive a pass over a loop.
    becomePointer(Mem, W, First, Known);
    High = Next.High;
    BaseVaries = StrideVaries = Number.Varies = true;
  }
  const Pointer Other = Mem.Pointers.asPointer(Next);
  const Pointer Both = Mem.Pointers.either(*Address, Other);
  Grew |= std::tie(Both.Targets, Both.Within, Both.Origin) !=
          std::tie(Address->Targets, Address->Within, Address->Origin);
  Address = Both;
  if (Other.Base != Both.Base)
    Grew |= !std::exchange(BaseVaries, true);
  if (Other.Stride != Both.Stride)
    Grew |= !std::exchange(StrideVaries, true);
  return Number.absorb(W, Other.Offset, Known, ~0u, Widen) || Grew;
}

bool WordShape::recall(const WordShape &Earlier) {
  if (isPointer() != Earlier.isPointer() ||
      (Address && !Address->Indices.empty()))
    return false;
  if (Address && !Earlier.Same && !Number.Complete) {
    Same = false;
    BaseVaries |= Earlier.BaseVaries;
    StrideVaries |= Earlier.StrideVaries;
  }
  Number.recall(Earlier.Number);
  return true;
}

Word WordShape::open(Memory &Mem, Workspace &W, uint32_t Width) {
  if (!Address)
    return Number.Varies ? Word{Number.open(W, Width)} : First;
  if (Same)
    return First;
  Pointer P = *Address;
  if (BaseVaries)
    P.Base = W.B.addParam(W.B.Current, SharingDomain::Public, 0,
                          W.P.Machine.WideAddresses);
  if (StrideVaries)
    P.Stride = W.B.addParam(W.B.Current, SharingDomain::Public);
  P.Offset = Number.open(W, ~0u);
  return Mem.Pointers.part(std::move(P), High);
}

void WordShape::pass(Memory &Mem, Workspace &W, Word Next, uint32_t Width,
                     Edge &Along) const {
  if (!Address)
    return Number.pass(W, Next.V, Width, Along);
  if (Same)
    return;
  const Pointer P = Mem.Pointers.asPointer(Next);
  if (BaseVaries)
    Along.Args.push_back(P.Base);
  if (StrideVaries)
    Along.Args.push_back(P.Stride);
  Number.pass(W, P.Offset, ~0u, Along);
}

} // namespace maskpass
