//===- Allocations.cpp - malloc, calloc and free --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A small block that stays within the call becomes a local. Any other
/// block of secrets is one allocation, with a copy for each share:
///
///   p = malloc(20)   -->   p = malloc(2 * 24), zeroed; the stride is 24
///   free(p)          -->   zero 2 * stride bytes; free(p)
///
/// The stride travels with the pointer, so the block needs no header.

#include "Allocations.h"
#include "Evaluator/ControlFlow.h"
#include "Module/HeapRoutines.h"

using namespace llvm;

namespace maskpass {
namespace {

constexpr uint32_t LargestInFrame = 1024;
/// Each share is aligned as malloc's result is on a 32-bit target.
constexpr uint32_t ShareAlign = 8;

} // namespace

std::optional<Datum> Allocations::call(const CallInst &I,
                                       llvm::Function &Callee) {
  // A program's own allocator may hand out parts of a secret global.
  if (!Callee.isDeclaration() &&
      (Callee.hasLocalLinkage() || !Try.Facts.Found.Globals.empty()))
    return std::nullopt;
  const StringRef Name = Callee.getName();
  if (I.getFunctionType() != Callee.getFunctionType())
    return std::nullopt;
  if (Name == "free" && I.arg_size() == 1 && I.getType()->isVoidTy() &&
      I.getArgOperand(0)->getType()->isPointerTy()) {
    release(I, Callee, Pointers[Stack.pointerOf(I.getArgOperand(0))]);
    return Datum();
  }
  if (((Name == "malloc" && I.arg_size() == 1) ||
       (Name == "calloc" && I.arg_size() == 2)) &&
      I.getType()->isPointerTy() && all_of(I.args(), [](const Use &Size) {
        return Size->getType()->isIntegerTy();
      }))
    return allocate(I, Callee);
  return std::nullopt;
}

Datum Allocations::allocate(const CallInst &I, llvm::Function &Callee) {
  const char *SecretSize = "the size of a block depends on a secret; allocate "
                           "the most that it can need";
  ValueId Bytes = B.constant(1), TooLarge = W.Zero;
  for (const Value *Arg : I.args()) {
    const Limbs Factor = Stack.limbsOf(Arg);
    for (ValueId Limb : Factor)
      if (B.isSecret(Limb))
        W.failOn(Limb, SecretSize);
    for (ValueId Upper : drop_begin(Factor))
      TooLarge = B.bitOr(TooLarge, Upper);
    if (W.F.constant(Bytes) != 1u)
      TooLarge = B.bitOr(TooLarge, B.make(Op::MulHigh, {Bytes, Factor[0]}));
    Bytes = B.make(Op::Mul, {Bytes, Factor[0]});
  }
  CallSite &Site = Promotions::of(Try).current();
  const Span Sizes = W.Ranges.of(Bytes, Cache.Now.Known);
  const bool IsSmall = W.F.constant(TooLarge) == 0u && Sizes.Min >= 0 &&
                       Sizes.Max <= LargestInFrame;
  if (Site.How == CallSite::Plain || Branches.Predicate != NoValue ||
      Try.stopped()) {
    Site.Next = CallSite::InFrame;
    return Plain.resultOf(Site, Plain.runPlain(I, SecretSize));
  }
  if (Site.How == CallSite::InFrame && IsSmall)
    return allocateInFrame(Site, Sizes.Max, I.arg_size() == 2);
  if (std::exchange(Site.How, CallSite::OnHeap) != CallSite::OnHeap) {
    Try.restart();
    return Pointers.intern(Pointers.asPointer({W.Zero}));
  }
  const Datum Block = allocateOnHeap(Site, Bytes, TooLarge, Callee);
  if (I.arg_size() == 2)
    Branches.fork(
        isNotNull(Pointers[Block[0].Ptr]),
        [&] {
          maskZeros(I, Block, Bytes);
          return Datum();
        },
        [] { return Datum(); });
  return Block;
}

/// Code that reads a secret relies on its masks, and calloc's zeros have none.
void Allocations::maskZeros(const CallInst &I, const Datum &Block,
                            ValueId Bytes) {
  const std::optional<uint32_t> Known = W.F.constant(Bytes);
  if (Known)
    Mem.Typed.expectStruct(Pointers[Block[0].Ptr], *Known);
  if (Known && *Known <= LargestInFrame)
    return Mem.Typed.store(Block[0].Ptr, Datum(divideCeil(*Known, 4), {W.Zero}),
                           *Known, {4});
  const ValueId Words = B.lshr(B.withConstant(Op::Add, Bytes, 3), 2);
  if (!Try.stopped())
    Flow.runFunction(Try.Facts.bulkLoop("fill32"),
                     {Block, {{W.Zero}}, {{Words}}}, &I);
}

Datum Allocations::allocateInFrame(CallSite &Site, uint32_t Bytes,
                                   bool Zeroed) {
  const ObjectId Id = Mem.Typed.blockOf(Site), InUse = Id + 1;
  // The frame has room for one block of each call.
  if (W.F.constant(Cache.read(InUse, 0, 4).V) != 0u)
    Site.How = CallSite::OnHeap;
  if (Site.How == CallSite::OnHeap || Bytes > Site.Bytes)
    Try.restart();
  Site.Bytes = std::max(Site.Bytes, Bytes);
  Cache.write(InUse, 0, 4, {B.constant(1)});
  const Datum Block = Pointers.intern(Pointers.to(Id));
  if (Zeroed && !Try.stopped())
    Mem.Accesses.store(Block[0].Ptr, Datum(divideCeil(Bytes, 4), {W.Zero}),
                       Bytes, {4});
  return Block;
}

Datum Allocations::allocateOnHeap(CallSite &Site, ValueId Bytes,
                                  ValueId TooLarge, llvm::Function &Callee) {
  // Every share must be within a signed word of the first.
  const uint32_t Largest = INT32_MAX / W.P.shares() - ShareAlign;
  const ValueId Fits = B.bitAnd(B.withConstant(Op::Eq, TooLarge, 0),
                                B.withConstant(Op::ULt, Bytes, Largest));
  const ValueId Rounded = B.mask(
      B.withConstant(Op::Add, B.add(Bytes, B.withConstant(Op::Eq, Bytes, 0)),
                     ShareAlign - 1),
      -ShareAlign);
  Pointer Block;
  Block.Targets = {Mem.Typed.blockOf(Site)};
  Block.Offset = W.Zero;
  const Datum Given =
      Plain.callThunk(allocateRoutine(Callee, W.P.shares(), *Try.Source.Source),
                      {{B.make(Op::Select, {Fits, Rounded, W.Zero})}},
                      ModuleFacts::ThunkAlign + 4);
  Block.Base = Plain.addressIn(
      Datum(ArrayRef(Given).take_front(DL.getPointerSize() / 4)));
  // By this word, and not by its value, mask-verify tells the shares apart.
  Block.Stride = Given.back().V;
  Block.MadeBy = &Site;
  return Pointers.intern(std::move(Block));
}

ValueId Allocations::isNotNull(const Pointer &P) {
  ValueId Bits = W.Zero;
  for (Word Part : Pointers.intern(P))
    Bits = B.bitOr(Bits, Part.V);
  return B.withConstant(Op::Ne, Bits, 0);
}

void Allocations::release(const CallInst &I, llvm::Function &Callee,
                          const Pointer &P) {
  const char *Foreign = "only a block that masked code allocated, or what a "
                        "MASK_SECRET_POINTER leads to, can be freed here";
  if (P.Targets.empty())
    return;
  if (!Pointers.isTracked(P) || !P.Indices.empty()) {
    // After a choice, I's own operand may also be a block of secrets.
    if (Pointers.isTracked(Pointers[Stack.pointerOf(I.getArgOperand(0))]) &&
        P.Indices.empty())
      Plain.callThunk(releaseRoutine(Callee, 0, *Try.Source.Source),
                      Pointers.intern(P), 0);
    else
      Plain.runPlain(I, Foreign);
    return;
  }
  if (Branches.Predicate != NoValue)
    return W.failOn(Branches.Predicate,
                    "a call of 'free' depends on a branch on a secret; move "
                    "it out, or test mask_declassify(...)");
  if (Pointers.isMixed(P)) {
    auto Side = [&](bool Tracked) {
      release(I, Callee, Pointers.narrowed(P, Tracked));
      return Datum();
    };
    Branches.fork(
        B.withConstant(Op::Ne, P.Stride, 0), [&] { return Side(true); },
        [&] { return Side(false); });
    return;
  }
  auto IsInFrame = [&](ObjectId Id) {
    return Objects[Id].What == Object::Local && Objects[Id].Block;
  };
  if (all_of(P.Targets, IsInFrame))
    return releaseInFrame(P);
  for (ObjectId Id : P.Targets)
    if (IsInFrame(Id)) {
      Objects[Id].Block->How = CallSite::OnHeap;
      Try.restart();
    } else if (!Objects[Id].IsFloating) {
      W.fail(Twine("this frees secret memory that is no block; ") + Foreign);
    }
  Branches.fork(
      isNotNull(P),
      [&] {
        releaseOnHeap(P, Callee);
        return Datum();
      },
      [] { return Datum(); });
}

void Allocations::releaseInFrame(const Pointer &P) {
  for (ObjectId Id : P.Targets) {
    const ValueId IsThis =
        P.Base == Pointers.to(Id).Base ? B.constant(1) : Pointers.isAt(P, Id);
    const Word InUse = Cache.read(Id + 1, 0, 4);
    Cache.write(Id + 1, 0, 4, Pointers.choose(IsThis, {W.Zero}, InUse));
    if (W.F.constant(IsThis) == 1u) {
      Contents &Freed = Cache.change(Id);
      Freed.Bytes.clear();
    }
  }
}

void Allocations::releaseOnHeap(const Pointer &P, llvm::Function &Callee) {
  for (ObjectId Id : P.Targets) {
    Objects[Id].Written = true;
    Objects[Id].WipedAsBytes.reset();
    Cache.settleAliases(Id, 0, Object::Unbounded, false);
  }
  Datum Operands = Pointers.intern(P);
  for (Word &Part : Operands)
    Part = {Part.V};
  Operands.resize(ModuleFacts::ThunkAlign / 4, {W.Zero});
  // One share does not tell its size, and has no masks to hide.
  Operands.push_back({W.P.shares() == 1 ? W.Zero : P.Stride});
  Plain.callThunk(releaseRoutine(Callee, W.P.shares(), *Try.Source.Source),
                  Operands, 0);
}

} // namespace maskpass
