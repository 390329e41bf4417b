//===- Outlining.cpp - Helpers that stay functions ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A large helper with several callers is written once for each pattern
/// of secret bytes and constant arguments. It gets public words as parameters,
/// and finds secret values, and leaves its result, in a block of the caller's
/// frame.

#include "Evaluator.h"

using namespace llvm;

namespace maskpass {

struct Evaluator::Outline {
  /// How one word of an argument travels.
  struct Slot {
    enum Kind : uint8_t { Fixed, Passed, InBlock };
    Kind How = Fixed;
    /// The constant, or the offset in the block.
    uint32_t Number = 0;
    /// For a pointer, whose offset is what travels: its index in Objects.
    std::optional<Pointer> Address;
    unsigned Target = 0;
    bool High = false;
  };

  llvm::Function &Callee;
  const CallInst &Site;
  /// The block comes first.
  SmallVector<ObjectId> Objects;
  SmallVector<SmallVector<Slot, 2>> Args;
  SmallVector<ValueId> Passed;
  Datum Secrets;
  std::vector<uint64_t> Key;
};

std::optional<Datum> Evaluator::callOutlined(const CallInst &I,
                                             llvm::Function &Callee,
                                             ArrayRef<Datum> Args) {
  if (Predicate != NoValue || !Try.Facts.Found.Globals.empty() ||
      I.getType()->isPointerTy() || I.hasByValArgument())
    return std::nullopt;
  Outline Call = {Callee, I, {0}, {}, {}, {}, {uintptr_t(&Callee)}};
  const BitVector &Specialized = Try.Strategy.Outlined[&Callee];
  for (auto [Index, Arg] : enumerate(Args)) {
    Call.Args.emplace_back();
    for (Word Part : Arg)
      if (!describeSlot(Call, Part, Specialized[Index]))
        return std::nullopt;
  }
  const unsigned ResultBytes =
      I.getType()->isVoidTy() ? 0 : bytesOf(I.getType());
  const ObjectId Block = Call.Objects[0] = Mem.addLocal(
      std::max<size_t>(4 * Call.Secrets.size(), alignTo(ResultBytes, 4)));
  const PointerId BlockAddress = Mem.intern(Mem.to(Block))[0].Ptr;
  Mem.store(BlockAddress, Call.Secrets, 4 * Call.Secrets.size(), {4});
  Mem.flushResults();

  Inst Jump;
  Jump.Code = Op::Call;
  for (ObjectId Id : Call.Objects)
    describeObject(Call, Id, Jump.Args);
  append_range(Jump.Args, Call.Passed);
  auto [Found, IsNew] = Try.Specializations.try_emplace(Call.Key);
  Specialization &Made = Found->second;
  if (IsNew) {
    Try.Generalized = true;
    Evaluator Inner(Try);
    Inner.B.Loc = B.Loc;
    Inner.runOutlined(Call, Mem, Made);
    Try.OutlinedBytes += Inner.CodeBytes;
  }
  if (Try.stopped())
    return Datum(widthsOf(I.getType()).size(), {W.Zero});
  // A state that starts out public would get a function for its first call
  // alone. Taken as secret from the start, it shares that of the later calls.
  bool Widened = false;
  for (auto [Id, Effect] : drop_begin(zip_equal(Call.Objects, Made.Effects)))
    for (unsigned At : Effect.Secret.set_bits())
      if (!Mem.contents(Id).at(At).Secret) {
        Mem.forget(Id, At, At + 1);
        Contents &C = Mem.change(Id);
        C.cover(At + 1);
        C.Bytes[At].Where = Cell::InMemory;
        C.Bytes[At].Secret = Widened = true;
      }
  if (Widened) {
    Mem.release(Block);
    return callOutlined(I, Callee, Args);
  }
  Jump.Imm = Made.Function;
  B.append(std::move(Jump));
  for (auto [Id, Effect] : zip_equal(Call.Objects, Made.Effects))
    applyEffect(Id, Effect);

  Datum Result = Mem.load(BlockAddress, ResultBytes, {4});
  if (I.getType()->isIntegerTy())
    Result.back().V = B.mask(Result.back().V, widthsOf(I.getType()).back());
  Mem.release(Block);
  return Result;
}

bool Evaluator::describeSlot(Outline &Call, Word Part, bool Specialize) {
  Outline::Slot S;
  ValueId Number = Part.V;
  if (Part.Ptr) {
    const Pointer &P = Mem[Part.Ptr];
    if (P.Targets.size() != 1 || P.Targets[0] == Memory::Elsewhere ||
        !P.Indices.empty())
      return false;
    const ObjectId Id = P.Targets[0];
    if (Mem.Objects[Id].isTracked() &&
        (Mem.Objects[Id].IsFloating || Mem.contents(Id).Escaped ||
         any_of(Mem.contents(Id).Bytes,
                [](const Cell &C) { return C.Holder.Ptr; })))
      return false;
    if (!is_contained(Call.Objects, Id))
      Call.Objects.push_back(Id);
    S.Address = P;
    S.Target = find(Call.Objects, Id) - Call.Objects.begin();
    S.High = Part.High;
    Number = P.Offset;
    Call.Key.push_back(S.Target);
    append_range(Call.Key, P.Within.key());
  }
  if (B.isSecret(Number)) {
    S.How = Outline::Slot::InBlock;
    S.Number = 4 * Call.Secrets.size();
    Call.Secrets.push_back({Number});
  } else if (Specialize && W.F.constant(Number)) {
    S.Number = W.F[Number].Imm;
  } else {
    S.How = Outline::Slot::Passed;
    Call.Passed.push_back(Number);
  }
  Call.Key.push_back(uint64_t(S.How) << 32 | S.Number);
  Call.Args.back().push_back(std::move(S));
  return true;
}

void Evaluator::describeObject(Outline &Call, ObjectId Id,
                               SmallVectorImpl<ValueId> &Words) {
  Object &O = Mem.Objects[Id];
  append_range(Call.Key, std::array<uint64_t, 4>{
                             O.What, O.Size,
                             O.What == Object::Secret ? uintptr_t(O.Key) : 0,
                             uintptr_t(O.Global)});
  if (O.Global || !O.Size)
    return;
  const Pointer Start = Mem.to(Id);
  Words.push_back(Start.Base);
  if (!O.isTracked())
    return;
  Words.push_back(Start.Stride);
  O.NeedsShares = true;
  Mem.flush(Id);
  const Contents &C = Mem.contents(Id);
  Call.Key.push_back(C.Align);
  if (O.What != Object::Secret)
    for (uint32_t At = 0; At < O.Size; ++At)
      Call.Key.push_back(C.at(At).Secret);
}

void Evaluator::applyEffect(ObjectId Id, const Specialization::Effect &Effect) {
  Object &O = Mem.Objects[Id];
  O.Read |= Effect.Reads;
  O.Written |= Effect.Writes;
  O.Reach = Object::Unbounded;
  if (!O.isTracked() || !Effect.Writes)
    return;
  Mem.forget(Id);
  Contents &C = Mem.change(Id);
  C.cover(Effect.Secret.size());
  C.Mark = Effect.Mark ? Effect.Mark : C.Mark;
  for (auto [At, Byte] : enumerate(C.Bytes)) {
    Byte.Where = Cell::InMemory;
    if (At < Effect.Secret.size())
      Byte.Secret = Effect.Secret[At];
  }
}

ObjectId Evaluator::borrow(ObjectId Id, Memory &Caller) {
  Object O = Caller.Objects[Id];
  if (O.Global)
    return Mem.objectOf(*O.Global);
  O.Read = O.Written = false;
  if (O.What == Object::Local)
    O.What = Object::Borrowed;
  if (O.What == Object::Borrowed)
    O.Large = O.Size > Object::LargestInValues;
  if (O.Size)
    O.Base = B.addParam(0, SharingDomain::Public, 0, W.P.Machine.WideAddresses);
  if (O.Size && O.isTracked())
    O.Stride = B.addParam(0, SharingDomain::Public);
  const ObjectId Own = Mem.add(O);
  if (!O.isTracked())
    return Own;
  const Contents &Before = Caller.contents(Id);
  Contents &C = Mem.change(Own);
  std::tie(C.Align, C.Mark) = std::tie(Before.Align, Before.Mark);
  if (O.What == Object::Borrowed)
    C.cover(O.Size);
  for (auto [At, Byte] : enumerate(C.Bytes)) {
    Byte.Where = Cell::InMemory;
    if (O.What == Object::Borrowed)
      Byte.Secret = Before.at(At).Secret;
  }
  return Own;
}

void Evaluator::runOutlined(const Outline &Call, Memory &Caller,
                            Specialization &Out) {
  Out.Function = W.P.Functions.size();
  W.P.Functions.emplace_back();
  begin();
  SmallVector<ObjectId> Own;
  for (ObjectId Id : Call.Objects)
    Own.push_back(borrow(Id, Caller));
  SmallVector<Datum> Args;
  for (auto [Slots, Formal] : zip(Call.Args, Call.Callee.args())) {
    Datum &Arg = Args.emplace_back();
    for (auto [S, Width] : zip_equal(Slots, widthsOf(Formal.getType()))) {
      const ValueId Number =
          S.How == Outline::Slot::Fixed ? B.constant(S.Number)
          : S.How == Outline::Slot::Passed
              ? B.addParam(0, SharingDomain::Public, ~Width)
              : B.mask(Mem.read(Own[0], S.Number, 4).V, Width);
      if (!S.Address) {
        Arg.push_back({Number});
        continue;
      }
      Pointer P = Mem.moved(Mem.to(Own[S.Target]), Number);
      P.Within = S.Address->Within;
      Arg.push_back(Mem.part(std::move(P), S.High));
    }
  }
  const size_t FirstValue = W.F.Values.size();
  const std::optional<Datum> Result =
      runFunction(Call.Callee, Args, &Call.Site);
  double &Largest = Try.LargestOutlined[&Call.Callee];
  Largest = std::max(Largest, W.costSince(FirstValue).CodeBytes);
  if (Result && !Result->empty())
    Mem.store(Mem.intern(Mem.to(Own[0]))[0].Ptr, *Result, 4 * Result->size(),
              {4});
  for (ObjectId Id : Own) {
    const Object &O = Mem.Objects[Id];
    Specialization::Effect &Effect = Out.Effects.emplace_back();
    Effect.Reads = O.Read;
    Effect.Writes = O.Written;
    if (O.What != Object::Borrowed)
      continue;
    Effect.Mark = Mem.contents(Id).Mark;
    for (uint32_t At = 0; At < O.Size; ++At)
      Effect.Secret.push_back(Mem.contents(Id).at(At).Secret);
  }
  // Both functions made the floating objects first, in the same order.
  for (auto [Inner, Outer] : zip(Mem.Objects, Caller.Objects))
    if (Inner.IsFloating && (Inner.Read || Inner.Written)) {
      Outer.Read |= Inner.Read;
      Outer.Written |= Inner.Written;
      Outer.Reach = Object::Unbounded;
    }
  finish(Out.Function, NoValue, Result.has_value());
}

} // namespace maskpass
