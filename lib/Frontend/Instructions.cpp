//===- Instructions.cpp - Operations on values ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Evaluator.h"

using namespace llvm;

namespace maskpass {
namespace {

/// A shift amount as Sign * Root + Offset, modulo the masks around it.
struct Amount {
  const Value *Root;
  int Sign = 1;
  uint32_t Offset = 0;
  /// The low bits for which the form holds.
  uint32_t Valid = ~0u;
};

using ConstantOf = function_ref<std::optional<uint32_t>(const Value *)>;

/// Reads the source's own expression: the builder would have reshaped it.
Amount amountOf(const Value *V, ConstantOf Known) {
  const auto *I = dyn_cast<Instruction>(V);
  if (isa_and_nonnull<ZExtInst, SExtInst, TruncInst>(I)) {
    Amount A = amountOf(I->getOperand(0), Known);
    const unsigned Bits =
        std::min({32u, I->getType()->getIntegerBitWidth(),
                  I->getOperand(0)->getType()->getIntegerBitWidth()});
    // No amount that is in range needs more than a byte.
    A.Valid &= Bits < 8 ? maskTrailingOnes<uint32_t>(Bits) : ~0u;
    return A;
  }
  if (!isa_and_nonnull<BinaryOperator>(I))
    return {V};
  const auto First = Known(I->getOperand(0)), Second = Known(I->getOperand(1));
  const unsigned Code = I->getOpcode();
  if (!First && !Second)
    return {V};
  Amount A = amountOf(I->getOperand(First ? 1 : 0), Known);
  const uint32_t C = First ? *First : *Second;
  if (Code == Instruction::Sub && First)
    return {A.Root, -A.Sign, C - A.Offset, A.Valid};
  if (Code == Instruction::Add || Code == Instruction::Sub)
    A.Offset += Code == Instruction::Add ? C : -C;
  else if (Code == Instruction::And && isMask_32(C) && C >= 7)
    A.Valid &= C;
  else if ((Code == Instruction::URem || Code == Instruction::SRem) && !First &&
           isPowerOf2_32(C) && C >= 8)
    A.Valid &= C - 1;
  else
    return {V};
  return A;
}

} // namespace

Datum Evaluator::valueOf(const Value *V) {
  if (const auto *C = dyn_cast<Constant>(V))
    return Mem.valueOf(*C);
  return Top->Values.lookup(V);
}

Limbs Evaluator::limbsOf(const Value *V) {
  Limbs Number;
  for (Word Part : valueOf(V))
    Number.push_back(Mem.numberIn(Part));
  return Number;
}

Datum Evaluator::datumOf(const Limbs &Number) {
  Datum D;
  for (ValueId Limb : Number)
    D.push_back({Limb});
  return D;
}

Integers Evaluator::integersOf(Type *T) {
  return {B, unsigned(DL.getTypeSizeInBits(T))};
}

void Evaluator::locate(const Instruction &I) {
  B.Loc = Try.Facts.isOurs(Top->Source)
              ? Top->CalledFrom
              : Try.locate(Top->Source, I.getDebugLoc().get(), Top->CalledFrom);
}

std::optional<Datum> Evaluator::execute(const Instruction &I) {
  if (const auto *Call = dyn_cast<CallInst>(&I))
    return call(*Call);
  if (const auto *Load = dyn_cast<LoadInst>(&I); Load && !Load->isAtomic())
    return load(*Load);
  if (const auto *Store = dyn_cast<StoreInst>(&I);
      Store && !Store->isAtomic()) {
    const Value *Stored = Store->getValueOperand();
    const PointerId To = pointerOf(Store->getPointerOperand());
    if (Stored->getType()->isPointerTy())
      Typed.expectPointer(Mem[To]);
    store(To, valueOf(Stored), bytesOf(Stored->getType()),
          {unsigned(Store->getAlign().value()), Store->isVolatile()});
    return Datum();
  }
  if (const auto *Slot = dyn_cast<AllocaInst>(&I))
    return allocate(*Slot);
  if (isa<FreezeInst, BitCastInst>(I))
    return valueOf(I.getOperand(0));
  if (const auto *Part = dyn_cast<ExtractValueInst>(&I))
    return extract(*Part);

  auto Any = [&](bool (Type::*Is)() const) {
    return (I.getType()->*Is)() ||
           any_of(I.operand_values(),
                  [&](const Value *V) { return (V->getType()->*Is)(); });
  };
  if (Any(&Type::isVectorTy))
    return runPlain(I, "vector operations on secrets cannot be masked; use "
                       "arrays of integers");
  if (isa<SelectInst>(I))
    return choose(limbsOf(I.getOperand(0))[0], valueOf(I.getOperand(1)),
                  valueOf(I.getOperand(2)));
  if (Any(&Type::isFloatingPointTy))
    return runPlain(I, "floating point on a secret cannot be masked; use "
                       "integers, or mask_declassify");
  if (const auto *Operation = dyn_cast<BinaryOperator>(&I))
    return arithmetic(*Operation);
  if (const auto *Test = dyn_cast<ICmpInst>(&I))
    return compare(*Test);
  if (const auto *Cast = dyn_cast<CastInst>(&I))
    return convert(*Cast);
  if (const auto *Element = dyn_cast<GetElementPtrInst>(&I))
    return elementAddress(*Element);
  return runPlain(I, Twine(I.isAtomic() ? "atomic '" : "'") +
                         I.getOpcodeName() +
                         "' on a secret cannot be masked; use plain loads, "
                         "stores and integer operations");
}

/// `x << a | y >> b` with a + b a multiple of the width needs no secret OR,
/// even where a is only known at run time.
std::optional<Limbs> Evaluator::asFunnel(const BinaryOperator &I) {
  const auto *Left = dyn_cast<BinaryOperator>(I.getOperand(0));
  const auto *Right = dyn_cast<BinaryOperator>(I.getOperand(1));
  if (Left && Left->getOpcode() != Instruction::Shl)
    std::swap(Left, Right);
  if (!Left || !Right || Left->getOpcode() != Instruction::Shl ||
      (Right->getOpcode() != Instruction::LShr &&
       Right->getOpcode() != Instruction::AShr))
    return std::nullopt;
  const ValueId Up = limbsOf(Left->getOperand(1))[0];
  if (W.F.constant(Up))
    return std::nullopt;
  auto Known = [&](const Value *V) { return W.F.constant(limbsOf(V)[0]); };
  const Amount A = amountOf(Left->getOperand(1), Known);
  const Amount C = amountOf(Right->getOperand(1), Known);
  if (limbsOf(A.Root)[0] != limbsOf(C.Root)[0] || A.Sign == C.Sign)
    return std::nullopt;
  W.Irregular.push_back({Up, true});

  Integers Int = integersOf(I.getType());
  const Limbs X = limbsOf(Left->getOperand(0)),
              Y = limbsOf(Right->getOperand(0));
  const unsigned Bits = I.getType()->getIntegerBitWidth();
  // A narrow rotation is promoted to int, so go by the bits that are in use.
  const unsigned Used = std::max<unsigned>(PowerOf2Ceil(Int.activeBits(Y)), 8);
  if (Right->getOpcode() == Instruction::AShr && Used >= Bits)
    return std::nullopt;
  const uint32_t Valid = A.Valid & C.Valid, Sum = A.Offset + C.Offset;
  if (X == Y && isPowerOf2_32(Bits) && !((Sum | ~Valid) & (Bits - 1)))
    return Int.funnel(true, X, X, Up);
  const bool Disjoint = Valid == ~0u && Sum >= Used && Sum <= Bits;
  if (!Disjoint && (X != Y || ((Sum | ~Valid) & (Used - 1))))
    return std::nullopt;
  // Both amounts may be 0, and then the second term must not count.
  const Limbs Below = Int.complement(
      Int.shift(Op::Shl, Int.constant(APInt::getAllOnes(Bits)), Up));
  return Int.bitwise(Op::Xor, limbsOf(Left),
                     Disjoint ? limbsOf(Right)
                              : Int.bitwise(Op::And, limbsOf(Right), Below));
}

Datum Evaluator::arithmetic(const BinaryOperator &I) {
  Integers Int = integersOf(I.getType());
  const Datum First = valueOf(I.getOperand(0)),
              Second = valueOf(I.getOperand(1));
  if (I.getOpcode() == Instruction::Sub && First[0].Ptr && Second[0].Ptr) {
    const Pointer &X = Mem[First[0].Ptr], &Y = Mem[Second[0].Ptr];
    if (X.Base == Y.Base && X.Indices.empty() && Y.Indices.empty())
      return datumOf(
          Int.convert({B.make(Op::Sub, {X.Offset, Y.Offset})}, 32, true));
  }
  const Limbs A = limbsOf(I.getOperand(0)), C = limbsOf(I.getOperand(1));
  if (I.isShift() && B.isSecret(A[0]) && !W.F.constant(C[0]))
    W.Irregular.push_back({C[0], true});
  switch (I.getOpcode()) {
  case Instruction::Xor:
    return datumOf(Int.bitwise(Op::Xor, A, C));
  case Instruction::And:
    return datumOf(Int.bitwise(Op::And, A, C));
  case Instruction::Or:
    if (const std::optional<Limbs> Rotated = asFunnel(I))
      return datumOf(*Rotated);
    return datumOf(Int.bitwise(Op::Or, A, C));
  case Instruction::Shl:
    return datumOf(Int.shift(Op::Shl, A, C[0]));
  case Instruction::LShr:
    return datumOf(Int.shift(Op::LShr, A, C[0]));
  case Instruction::AShr: {
    const bool Positive = Int.activeBits(A) < I.getType()->getIntegerBitWidth();
    return datumOf(Int.shift(Positive ? Op::LShr : Op::AShr, A, C[0]));
  }
  case Instruction::Add:
    return datumOf(Int.add(A, C));
  case Instruction::Sub:
    return datumOf(Int.subtract(A, C));
  case Instruction::Mul:
    if (!I.hasNoSignedWrap())
      W.Ranges.noteWrapping(A[0], C[0]);
    return datumOf(Int.multiply(A, C));
  default:
    break;
  }
  const unsigned Code = I.getOpcode();
  if (const std::optional<Limbs> Result = Int.divide(
          A, C, Code == Instruction::SDiv || Code == Instruction::SRem,
          Code == Instruction::URem || Code == Instruction::SRem))
    return datumOf(*Result);
  return runPlain(I, "division of a secret cannot be masked, except by a power "
                     "of two; use shifts, masks or a multiplication");
}

Datum Evaluator::compare(const ICmpInst &I) {
  Type *T = I.getOperand(0)->getType();
  if (!T->isPointerTy())
    return {{integersOf(T).compare(I.getPredicate(), limbsOf(I.getOperand(0)),
                                   limbsOf(I.getOperand(1)))}};
  std::array<Limbs, 2> Addresses;
  std::array<const Pointer *, 2> Sides = {};
  for (unsigned Side : {0, 1}) {
    const Datum Address = valueOf(I.getOperand(Side));
    Sides[Side] = &Mem[Mem.pointerIn(Address)];
    for (Word Part : Address)
      Addresses[Side].push_back(
          Sides[Side]->Indices.empty() ? Part.V : Mem.numberIn(Part));
  }
  const Pointer &X = *Sides[0], &Y = *Sides[1];
  if (X.Base == Y.Base)
    return {{Integers(B, 32).compare(I.getSignedPredicate(), {X.Offset},
                                     {Y.Offset})}};
  // A local differs from null and from every pointer to something else.
  auto IsSomewhere = [&](ObjectId Id) {
    const Object &O = Mem.Objects[Id];
    return O.Global ? !O.Global->hasExternalWeakLinkage()
                    : O.Dereferenceable > 0;
  };
  auto IsApart = [&](const Pointer &Local, const Pointer &Other) {
    if (Other.Targets.empty() && Local.Targets.size() == 1 &&
        IsSomewhere(Local.Targets[0]) &&
        Local.Base == Mem.to(Local.Targets[0]).Base)
      return true;
    return W.F[Local.Base].Code == Op::SlotAddr &&
           !is_contained(Other.Targets, Local.Targets[0]) &&
           !is_contained(Other.Targets, Memory::Elsewhere);
  };
  if (I.isEquality() && (IsApart(X, Y) || IsApart(Y, X)))
    return {{B.constant(I.getPredicate() == CmpInst::ICMP_NE)}};
  return {
      {integersOf(T).compare(I.getPredicate(), Addresses[0], Addresses[1])}};
}

Datum Evaluator::convert(const CastInst &I) {
  const unsigned From = DL.getTypeSizeInBits(I.getSrcTy());
  const Value *Operand = I.getOperand(0);
  Datum Result =
      From == DL.getTypeSizeInBits(I.getDestTy())
          ? valueOf(Operand)
          : datumOf(integersOf(I.getDestTy())
                        .convert(limbsOf(Operand), From, isa<SExtInst>(I)));
  if (I.getDestTy()->isPointerTy())
    return Result[0].Ptr ? Mem.intern(Mem[Mem.pointerIn(Result)])
                         : Mem.intern(Typed.withOrigin(
                               Mem[Mem.pointerIn(Result)], Result[0].V));
  return Result;
}

Datum Evaluator::choose(ValueId Test, const Datum &IfOne, const Datum &IfZero) {
  Datum Chosen;
  for (auto [X, Y] : zip_equal(IfOne, IfZero))
    Chosen.push_back(Mem.choose(Test, X, Y));
  return Chosen;
}

Datum Evaluator::extract(const ExtractValueInst &I) {
  Type *T = I.getAggregateOperand()->getType();
  uint32_t Offset = 0;
  for (unsigned Index : I.indices()) {
    auto *Struct = dyn_cast<StructType>(T);
    T = ExtractValueInst::getIndexedType(T, Index);
    Offset += Struct ? DL.getStructLayout(Struct)->getElementOffset(Index)
                     : Index * DL.getTypeAllocSize(T);
  }
  const Datum Whole = valueOf(I.getAggregateOperand());
  Datum Part;
  for (auto [Index, Width] : enumerate(widthsOf(T))) {
    const size_t At = Offset / 4 + Index, Shift = Offset % 4 * 8;
    if (!Shift && Width == ~0u) {
      Part.push_back(Whole[At]);
      continue;
    }
    ValueId Bits = B.lshr(Mem.numberIn(Whole[At]), Shift);
    if (Shift && At + 1 < Whole.size())
      Bits = B.bitXor(Bits, B.shl(Whole[At + 1].V, 32 - Shift));
    Part.push_back({B.mask(Bits, Width)});
  }
  return T->isPointerTy() ? Mem.intern(Mem[Mem.pointerIn(Part)]) : Part;
}

} // namespace maskpass
