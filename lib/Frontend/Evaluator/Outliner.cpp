//===- Outliner.cpp - The caller's side of a helper -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Outliner.h"
#include "Windows/WindowedCall.h"

using namespace llvm;

namespace maskpass {

std::optional<Datum> Outliner::callOutlined(const CallInst &I,
                                            llvm::Function &Callee,
                                            ArrayRef<Datum> Args) {
  if (Branches.Predicate != NoValue || I.getType()->isPointerTy() ||
      I.hasByValArgument())
    return std::nullopt;
  if (const HelperPlan &How = Try.Strategy.Outlined[&Callee]; How.Shape)
    if (std::optional<Datum> Result =
            callThroughWindows(*this, I, Callee, How, Args))
      return Result;
  if (!Try.Facts.Found.Globals.empty())
    return std::nullopt;
  return callOnObjects(I, Callee, Args);
}

std::optional<Datum> Outliner::callOnObjects(const CallInst &I,
                                             llvm::Function &Callee,
                                             ArrayRef<Datum> Args) {
  Outline Call = {Callee, I, {0}, {}, {}, {}, {uintptr_t(&Callee)}};
  const BitVector &Specialized = Try.Strategy.Outlined[&Callee].Specialized;
  for (auto [Index, Arg] : enumerate(Args)) {
    Call.Args.emplace_back();
    for (Word Part : Arg)
      if (!describeSlot(Call, Part, Specialized[Index]))
        return std::nullopt;
  }
  const unsigned ResultBytes =
      I.getType()->isVoidTy() ? 0 : bytesOf(I.getType());
  const ObjectId Block = Call.Objects[0] = Cache.addLocal(
      std::max<size_t>(4 * Call.Secrets.size(), alignTo(ResultBytes, 4)));
  const PointerId BlockAddress = Pointers.intern(Pointers.to(Block))[0].Ptr;
  Mem.Accesses.store(BlockAddress, Call.Secrets, 4 * Call.Secrets.size(), {4});
  Cache.flushResults();

  Inst Jump;
  Jump.Code = Op::Call;
  for (ObjectId Id : Call.Objects)
    describeObject(Call, Id, Jump.Args);
  append_range(Jump.Args, Call.Passed);
  auto [Found, IsNew] = Try.Specializations.try_emplace(Call.Key);
  Specialization &Made = Found->second;
  if (IsNew) {
    Try.Generalized = true;
    writeOutlined(Call, Mem, Made);
  }
  if (Try.stopped())
    return Datum(widthsOf(I.getType()).size(), {W.Zero});
  // A state that starts out public would get a function for its first call
  // alone. Taken as secret from the start, it shares that of the later calls.
  bool Widened = false;
  for (auto [Id, Effect] : drop_begin(zip_equal(Call.Objects, Made.Effects)))
    for (unsigned At : Effect.Secret.set_bits())
      if (!Cache.contents(Id).at(At).Secret) {
        Cache.forget(Id, At, At + 1);
        Contents &C = Cache.change(Id);
        C.cover(At + 1);
        C.Bytes[At].Where = Cell::InMemory;
        C.Bytes[At].Secret = Widened = true;
      }
  if (Widened) {
    Cache.release(Block);
    return callOnObjects(I, Callee, Args);
  }
  Jump.Imm = Made.Function;
  B.append(std::move(Jump));
  for (auto [Id, Effect] : zip_equal(Call.Objects, Made.Effects))
    applyEffect(Id, Effect);

  Datum Result = Mem.Accesses.load(BlockAddress, ResultBytes, {4});
  if (I.getType()->isIntegerTy())
    Result.back().V = B.mask(Result.back().V, widthsOf(I.getType()).back());
  Cache.release(Block);
  return Result;
}

bool Outliner::describeSlot(Outline &Call, Word Part, bool Specialize) {
  Outline::Slot S;
  ValueId Number = Part.V;
  if (Part.Ptr) {
    const Pointer &P = Pointers[Part.Ptr];
    if (P.Targets.size() != 1 || P.Targets[0] == Elsewhere ||
        !P.Indices.empty())
      return false;
    const ObjectId Id = P.Targets[0];
    // What is done to a window, or to a local with a mirror, must be seen
    // access by access.
    if (Try.Windows.contains(Objects[Id].Key) || Objects[Id].Mirror)
      return false;
    if (Objects[Id].isTracked() &&
        (Objects[Id].IsFloating || Cache.contents(Id).Escaped ||
         any_of(Cache.contents(Id).Bytes,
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

void Outliner::describeObject(Outline &Call, ObjectId Id,
                              SmallVectorImpl<ValueId> &Words) {
  Object &O = Objects[Id];
  append_range(Call.Key, std::array<uint64_t, 4>{
                             O.What, O.Size,
                             O.What == Object::Secret ? uintptr_t(O.Key) : 0,
                             uintptr_t(O.Global)});
  if (O.Global || !O.Size)
    return;
  const Pointer Start = Pointers.to(Id);
  Words.push_back(Start.Base);
  if (!O.isTracked())
    return;
  Words.push_back(Start.Stride);
  O.NeedsShares = true;
  Cache.flush(Id);
  const Contents &C = Cache.contents(Id);
  Call.Key.push_back(C.Align);
  if (O.What != Object::Secret)
    for (uint32_t At = 0; At < O.Size; ++At)
      Call.Key.push_back(C.at(At).Secret);
}

void Outliner::applyEffect(ObjectId Id, const Specialization::Effect &Effect) {
  Object &O = Objects[Id];
  O.Read |= Effect.Reads;
  O.Written |= Effect.Writes;
  O.Reach = Object::Unbounded;
  for (const ByteRange Array : Effect.Arrays)
    addRange(O.Arrays, Array);
  if (!O.isTracked() || !Effect.Writes)
    return;
  Cache.forget(Id);
  Contents &C = Cache.change(Id);
  C.cover(Effect.Secret.size());
  C.Mark = Effect.Mark ? Effect.Mark : C.Mark;
  for (auto [At, Byte] : enumerate(C.Bytes)) {
    Byte.Where = Cell::InMemory;
    if (At < Effect.Secret.size())
      Byte.Secret = Effect.Secret[At];
  }
}

} // namespace maskpass
