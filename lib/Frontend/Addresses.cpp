//===- Addresses.cpp - Locals, element addresses, loads and stores --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Evaluator.h"

#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace maskpass {

Datum Evaluator::allocate(const AllocaInst &I) {
  constexpr uint64_t LargestLocal = 1 << 20;
  const Limbs Length = limbsOf(I.getArraySize());
  const std::optional<APInt> Count =
      integersOf(I.getArraySize()->getType()).valueOf(Length);
  uint64_t Bytes = DL.getTypeAllocSize(I.getAllocatedType()) *
                   (Count ? Count->getLimitedValue(LargestLocal + 1) : 0);
  if (!Count)
    W.fail("masked code cannot have an array whose length is only known at run "
           "time; give it its largest size");
  if (Bytes > LargestLocal) {
    W.fail("a local of masked code may have at most 1 MiB; pass it in as a "
           "buffer");
    Bytes = 0;
  }
  // Each pass would get the same memory, which is right only for an array.
  if (Top->Code.Loops.getLoopFor(I.getParent()) &&
      none_of(instructions(I.getFunction()), [](const Instruction &Other) {
        const auto *Call = dyn_cast<IntrinsicInst>(&Other);
        return Call && Call->getIntrinsicID() == Intrinsic::stackrestore;
      }))
    W.fail("masked code cannot call alloca in a loop; use an array");
  const ObjectId Id = Mem.addLocal(Bytes);
  Mem.Objects[Id].Type = Top->Code.LocalTypes.lookup(&I);
  Mem.Objects[Id].Align = I.getAlign().value();
  Mem.Objects[Id].Key = &I;
  Mem.Objects[Id].Large = Try.Strategy.LargeLocals.contains(&I);
  Top->Locals.push_back(Id);
  return Mem.intern(Mem.to(Id));
}

Datum Evaluator::elementAddress(const GetElementPtrInst &I) {
  Pointer P = Mem[pointerOf(I.getPointerOperand())];
  // What the step indexes; null for the first, which is pointer arithmetic.
  Type *Outer = nullptr;
  for (auto Step = gep_type_begin(I); Step != gep_type_end(I); ++Step) {
    Type *Element = Step.getIndexedType();
    const ValueId Index = Integers(B, 32).convert(
        limbsOf(Step.getOperand()),
        Step.getOperand()->getType()->getIntegerBitWidth(), true)[0];
    const uint32_t Size = DL.getTypeAllocSize(Element);
    const Enclosure::Place At = W.F.constant(P.Offset);
    if (StructType *Struct = Step.getStructTypeOrNull()) {
      const unsigned Field = W.F[Index].Imm;
      const uint32_t Offset =
          DL.getStructLayout(Struct)->getElementOffset(Field);
      P.Within.see(At, DL.getTypeAllocSize(Struct));
      for (ObjectId Id : P.Targets)
        if (uint32_t &Bytes = Mem.Objects[Id].StructBytes; At == 0u && !Bytes)
          Bytes = DL.getTypeAllocSize(Struct);
      P = Mem.moved(P, B.constant(Offset));
      const Enclosure::Place Start = W.F.constant(P.Offset);
      // The last field may be a flexible array in the old style.
      const bool IsLast = Field + 1 == Struct->getNumElements();
      if (Element->isArrayTy() && Element->getArrayNumElements() <= 1 &&
          (IsLast || !Size))
        P.Within.Sure = P.Within.Likely = Enclosure::Anywhere;
      else if (Element->isAggregateType() && (Element->isArrayTy() || !IsLast))
        P.Within.enterField(Start, Size, !Offset);
    } else if (Size) {
      uint32_t Count = 0;
      if (Outer && Outer->isArrayTy()) {
        Count = Outer->getArrayNumElements();
        P.Within.enterArray(At, DL.getTypeAllocSize(Outer));
      } else if (W.F.constant(Index) != 0u) {
        P.Within.step();
        // An index may be one past its array, if the address then steps back.
        if (!(B.knownZero(Index) >> 31))
          for (Pointer::Term &Earlier : P.Indices)
            Earlier.Count = 0;
      }
      if (B.isSecret(Index))
        P.Indices.push_back({Index, Size, Count > 1 ? Count : 0});
      else
        P = Mem.moved(P, B.withConstant(Op::Mul, Index, Size));
    }
    Outer = Element;
  }
  // From a field back to the struct around it, as container_of goes.
  if (const Enclosure::Place At = W.F.constant(P.Offset)) {
    if (*At < P.Within.Sure.Begin || *At > P.Within.Sure.End)
      P.Within = {};
    P.Within.see(At, 0);
  }
  return Mem.intern(std::move(P));
}

/// An access through a first member may reach the rest of its struct. Where the
/// entry cannot be masked so, it traps on such an access instead.
PointerId Evaluator::confine(PointerId Id, unsigned Bytes) {
  const ByteRange Member = Mem[Id].Within.Likely;
  if (Member.End == Object::Unbounded || !Mem.isTracked(Mem[Id]) ||
      W.F.constant(Mem[Id].Offset) || Bytes > Member.End - Member.Begin)
    return Id;
  Pointer P = Mem[Id];
  const Span Offsets = W.Ranges.of(P.Offset, Mem.Now.Known);
  if (Offsets.Min >= Member.Begin && Offsets.Max + Bytes <= Member.End)
    return Id;
  Try.LeftFirstMember = true;
  if (!Try.Strategy.GuardsFirstMembers)
    return Id;
  const ValueId Into = B.withConstant(Op::Sub, P.Offset, Member.Begin);
  enter(split(B.withConstant(Op::ULt, Into,
                             Member.End - Member.Begin - Bytes + 1))
            .first);
  P.Within.trustLikely();
  return Mem.intern(std::move(P))[0].Ptr;
}

Datum Evaluator::load(PointerId From, unsigned Bytes, Manner How) {
  From = confine(From, Bytes);
  const Pointer &P = Mem[From];
  if (Predicate != NoValue && How.Volatile && !Mem.isTracked(P))
    W.failOn(Predicate, "a volatile read depends on a branch on a secret; "
                        "read first, or test mask_declassify(...)");
  if (!Mem.isMixed(P) || !P.Indices.empty())
    return Typed.load(From, Bytes, How);
  auto Side = [&](bool Tracked) {
    return Typed.load(Mem.intern(Mem.narrowed(P, Tracked))[0].Ptr, Bytes, How);
  };
  return *fork(
      B.withConstant(Op::Ne, P.Stride, 0), [&] { return Side(true); },
      [&] { return Side(false); });
}

Datum Evaluator::load(const LoadInst &I) {
  const PointerId From = pointerOf(I.getPointerOperand());
  Type *T = I.getType();
  if (T->isPointerTy())
    Typed.expectPointer(Mem[From]);
  Datum Value =
      load(From, bytesOf(T), {unsigned(I.getAlign().value()), I.isVolatile()});
  if (Try.stopped())
    return Value;
  if (T->isPointerTy())
    return Value[0].Ptr ? Value
                        : Mem.intern(Typed.withOrigin(Mem[Mem.pointerIn(Value)],
                                                      Value[0].V));
  if (T->isIntegerTy() && T->getIntegerBitWidth() % 8)
    Value.back().V = B.mask(Value.back().V, widthsOf(T).back());
  return Value;
}

void Evaluator::store(PointerId To, Datum Value, unsigned Bytes, Manner How) {
  if (Try.stopped())
    return;
  To = confine(To, Bytes);
  const Pointer &P = Mem[To];
  if (Predicate != NoValue && P.Indices.empty() &&
      any_of(P.Targets, [&](ObjectId Id) {
        return Mem.Objects[Id].What != Object::Local ||
               Mem.Objects[Id].Born <= PredicateSince;
      })) {
    if (!Mem.isTracked(P) || Mem.isMixed(P))
      return W.failOn(Predicate,
                      "a store to unmarked memory depends on a branch on a "
                      "secret; mark the memory, or test mask_declassify(...)");
    Value = choose(Predicate, Value, Typed.load(To, Bytes, How));
  }
  if (!Mem.isMixed(P) || !P.Indices.empty())
    return Typed.store(To, Value, Bytes, How);
  auto Side = [&](bool Tracked) {
    Typed.store(Mem.intern(Mem.narrowed(P, Tracked))[0].Ptr, Value, Bytes, How);
    return Datum();
  };
  fork(
      B.withConstant(Op::Ne, P.Stride, 0), [&] { return Side(true); },
      [&] { return Side(false); });
}

} // namespace maskpass
