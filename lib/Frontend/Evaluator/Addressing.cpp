//===- Addressing.cpp - Locals, element addresses, loads and stores -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Addressing.h"
#include "Evaluator/Scans.h"

#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace maskpass {

Datum Addressing::allocate(const AllocaInst &I) {
  constexpr uint64_t LargestLocal = 1 << 20;
  const Limbs Length = Stack.limbsOf(I.getArraySize());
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
  if (Stack.Top->Code.Loops.getLoopFor(I.getParent()) &&
      none_of(instructions(I.getFunction()), [](const Instruction &Other) {
        const auto *Call = dyn_cast<IntrinsicInst>(&Other);
        return Call && Call->getIntrinsicID() == Intrinsic::stackrestore;
      }))
    W.fail("masked code cannot call alloca in a loop; use an array");
  const ObjectId Id = Cache.addLocal(Bytes);
  Objects[Id].Type = Stack.Top->Code.LocalTypes.lookup(&I);
  Objects[Id].Align = I.getAlign().value();
  Objects[Id].Key = &I;
  Objects[Id].Large = Try.Strategy.LargeLocals.contains(&I);
  Stack.Top->Locals.push_back(Id);
  return Pointers.intern(Pointers.to(Id));
}

Datum Addressing::elementAddress(const GetElementPtrInst &I) {
  Pointer P = Pointers[Stack.pointerOf(I.getPointerOperand())];
  auto Place = [&] {
    return P.Indices.empty() ? W.F.constant(P.Offset) : std::nullopt;
  };
  // What the step indexes; null for the first, which is pointer arithmetic.
  Type *Outer = nullptr;
  for (auto Step = gep_type_begin(I); Step != gep_type_end(I); ++Step) {
    Type *Element = Step.getIndexedType();
    const ValueId Index = Integers(B, 32).convert(
        Stack.limbsOf(Step.getOperand()),
        Step.getOperand()->getType()->getIntegerBitWidth(), true)[0];
    const uint32_t Size = DL.getTypeAllocSize(Element);
    const Enclosure::Place At = Place();
    if (StructType *Struct = Step.getStructTypeOrNull()) {
      const unsigned Field = W.F[Index].Imm;
      const uint32_t Offset =
          DL.getStructLayout(Struct)->getElementOffset(Field);
      P.Within.see(At, DL.getTypeAllocSize(Struct));
      for (ObjectId Id : P.Targets)
        if (uint32_t &Bytes = Objects[Id].StructBytes; At == 0u && !Bytes)
          Bytes = DL.getTypeAllocSize(Struct);
      P = Pointers.moved(P, B.constant(Offset));
      const Enclosure::Place Start = Place();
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
        P = Pointers.moved(P, B.withConstant(Op::Mul, Index, Size));
    }
    Outer = Element;
  }
  // From a field back to the struct around it, as container_of goes.
  if (const Enclosure::Place At = Place()) {
    if (*At < P.Within.Sure.Begin || *At > P.Within.Sure.End)
      P.Within.leave();
    P.Within.see(At, 0);
  }
  return Pointers.intern(std::move(P));
}

/// An access through a first member may reach the rest of its struct. Where the
/// entry cannot be masked so, it traps on such an access instead.
PointerId Addressing::confine(PointerId Id, unsigned Bytes) {
  const ByteRange Member = Pointers[Id].Within.Likely;
  if (Member.End == Object::Unbounded || !Pointers.isTracked(Pointers[Id]) ||
      W.F.constant(Pointers[Id].Offset) || Bytes > Member.End - Member.Begin)
    return Id;
  Pointer P = Pointers[Id];
  const Span Offsets = W.Ranges.of(P.Offset, Cache.Now.Known);
  if (Offsets.Min >= Member.Begin && Offsets.Max + Bytes <= Member.End)
    return Id;
  Try.LeftFirstMember = true;
  if (!Try.Strategy.GuardsFirstMembers)
    return Id;
  const ValueId Into = B.withConstant(Op::Sub, P.Offset, Member.Begin);
  Branches.enter(Branches
                     .split(B.withConstant(
                         Op::ULt, Into, Member.End - Member.Begin - Bytes + 1))
                     .first);
  P.Within.trustLikely();
  return Pointers.intern(std::move(P))[0].Ptr;
}

/// The offsets at which an access stays in its object and field, if known.
std::optional<Span> Addressing::startsAllowed(const Pointer &P,
                                              unsigned Bytes) {
  const ByteRange Field =
      W.F.constant(P.Offset) ? Enclosure::Anywhere : P.Within.Sure;
  uint32_t End = 0;
  for (ObjectId Id : P.Targets)
    End = std::max(End, std::min(Objects[Id].Size, Field.End));
  if (P.Targets.empty() || End == Object::Unbounded)
    return std::nullopt;
  return Span().within(Field.Begin, int64_t(End) - Bytes);
}

bool Addressing::mayOverrun(const Pointer &P, unsigned Bytes) {
  const std::optional<Span> Allowed = startsAllowed(P, Bytes);
  const Span Starts = W.Ranges.of(P.Offset, Cache.Now.Known);
  return Allowed && (Starts.Min < Allowed->Min || Starts.Max > Allowed->Max);
}

/// A helper that serves many calls does not know the size of their arrays, so
/// it must be inlined after all.
void Addressing::requireKnownEnd(const Pointer &P, int64_t End) {
  const auto IsWindow = [&](ObjectId Id) {
    return any_of(Try.Strategy.Outlined, [&](const auto &Helper) {
      return any_of(Helper.first->args(), [&](const Argument &Formal) {
        return Objects[Id].Key == &Formal;
      });
    });
  };
  const bool StaysInField =
      P.Within.Sure.End != Object::Unbounded &&
      (!W.F.constant(P.Offset) || End <= P.Within.Sure.End);
  if (!StaysInField && any_of(P.Targets, IsWindow))
    W.fail("a shared helper may reach past its caller's array");
}

/// Where only the caller or the allocator knows a size, the stride bounds it.
PointerId Addressing::keepWithinStride(PointerId Id, unsigned Bytes) {
  Pointer P = Pointers[Id];
  if (P.Targets.size() != 1 || startsAllowed(P, Bytes))
    return Id;
  const Object &O = Objects[P.Targets[0]];
  const Span Starts = W.Ranges.of(P.Offset, Cache.Now.Known);
  const bool InStruct = W.F.constant(P.Offset) && (O.Type || O.StructBytes);
  if (O.What != Object::Secret || InStruct || Starts.Max <= 0 ||
      P.Within.Sure.End != Object::Unbounded ||
      Starts.Max + Bytes <= O.Dereferenceable)
    return Id;
  const ValueId Beyond =
      B.make(Op::SLt, {P.Stride, B.withConstant(Op::Add, P.Offset, Bytes)});
  P.Offset = B.make(Op::Select, {Beyond, W.Zero, P.Offset});
  return Pointers.intern(std::move(P))[0].Ptr;
}

/// An access that is out of bounds is one that the source does not make, so any
/// other place will do. Nothing if it is always out of bounds.
std::optional<PointerId> Addressing::clamp(PointerId Id, unsigned Bytes) {
  if (!Branches.MayOverrun)
    return Id;
  requireKnownEnd(Pointers[Id],
                  W.Ranges.of(Pointers[Id].Offset, Cache.Now.Known).Max +
                      Bytes);
  if (!mayOverrun(Pointers[Id], Bytes))
    return keepWithinStride(Id, Bytes);
  Pointer P = Pointers[Id];
  const Span Allowed = *startsAllowed(P, Bytes);
  const Span Good =
      W.Ranges.of(P.Offset, Cache.Now.Known).within(Allowed.Min, Allowed.Max);
  if (Good.first() > Good.Max)
    return std::nullopt;
  const ValueId Fits =
      B.withConstant(Op::ULt, B.withConstant(Op::Sub, P.Offset, Allowed.Min),
                     Allowed.Max - Allowed.Min + 1);
  P.Offset = B.make(Op::Select, {Fits, P.Offset, B.constant(Good.first())});
  return Pointers.intern(std::move(P))[0].Ptr;
}

Datum Addressing::load(PointerId From, unsigned Bytes, Manner How) {
  if (!Pointers[From].Indices.empty())
    return Scans(*this, Branches, *this).load(Pointers[From], Bytes, How);
  const std::optional<PointerId> Safe = clamp(From, Bytes);
  if (!Safe)
    return Datum(divideCeil(Bytes, 4), {W.Zero});
  From = confine(*Safe, Bytes);
  const Pointer &P = Pointers[From];
  if (Branches.Predicate != NoValue && How.Volatile && !Pointers.isTracked(P))
    W.failOn(Branches.Predicate,
             "a volatile read depends on a branch on a secret; "
             "read first, or test mask_declassify(...)");
  if (!Pointers.isMixed(P))
    return Mem.Typed.load(From, Bytes, How);
  auto Side = [&](bool Tracked) {
    return Mem.Typed.load(Pointers.intern(Pointers.narrowed(P, Tracked))[0].Ptr,
                          Bytes, How);
  };
  return *Branches.fork(
      B.withConstant(Op::Ne, P.Stride, 0), [&] { return Side(true); },
      [&] { return Side(false); });
}

Datum Addressing::load(const LoadInst &I) {
  PointerId From = Stack.pointerOf(I.getPointerOperand());
  Type *T = I.getType();
  if (T->isPointerTy())
    From = Mem.Typed.toPointerField(From);
  Datum Value =
      load(From, bytesOf(T), {unsigned(I.getAlign().value()), I.isVolatile()});
  if (Try.stopped())
    return Value;
  if (T->isPointerTy())
    return Mem.Typed.loadedPointer(Pointers[From], Value);
  if (T->isIntegerTy() && T->getIntegerBitWidth() % 8)
    Value.back().V = B.mask(Value.back().V, widthsOf(T).back());
  return Value;
}

void Addressing::store(PointerId To, Datum Value, unsigned Bytes, Manner How) {
  if (Try.stopped())
    return;
  if (!Pointers[To].Indices.empty())
    return Scans(*this, Branches, *this).store(Pointers[To], Value, Bytes, How);
  const std::optional<PointerId> Safe = clamp(To, Bytes);
  if (!Safe)
    return;
  To = confine(*Safe, Bytes);
  const Pointer &P = Pointers[To];
  if (Branches.Predicate != NoValue && any_of(P.Targets, [&](ObjectId Id) {
        return Objects[Id].What != Object::Local ||
               Objects[Id].Born <= Branches.PredicateSince;
      })) {
    if (!Pointers.isTracked(P) || Pointers.isMixed(P))
      return W.failOn(Branches.Predicate,
                      "a store to unmarked memory depends on a branch on a "
                      "secret; mark the memory, or test mask_declassify(...)");
    Value = Pointers.choose(Branches.Predicate, Value,
                            Mem.Typed.load(To, Bytes, How));
  }
  if (!Pointers.isMixed(P))
    return Mem.Typed.store(To, Value, Bytes, How);
  auto Side = [&](bool Tracked) {
    Mem.Typed.store(Pointers.intern(Pointers.narrowed(P, Tracked))[0].Ptr,
                    Value, Bytes, How);
    return Datum();
  };
  Branches.fork(
      B.withConstant(Op::Ne, P.Stride, 0), [&] { return Side(true); },
      [&] { return Side(false); });
}

} // namespace maskpass
