//===- Cache.cpp - Bytes at constant offsets ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Memory.h"

using namespace llvm;

namespace maskpass {
namespace {

/// The longest naturally aligned run from At, before End, whose bytes agree.
unsigned runAt(uint32_t At, uint32_t End, function_ref<bool(uint32_t)> Agrees) {
  for (unsigned Bytes : {4, 2})
    if (At % Bytes == 0 && At + Bytes <= End &&
        all_of(seq(At + 1, At + Bytes), Agrees))
      return Bytes;
  return 1;
}

} // namespace

Contents Memory::initial(ObjectId Id) const {
  const Object &O = Objects[Id];
  Contents C;
  C.Align = 4;
  if (O.What != Object::Secret)
    return C;
  C.Align = 1;
  C.Mark = O.Mark;
  C.Tail.Where = Cell::InMemory;
  C.Tail.Secret = true;
  // Later bytes are never cached, or are read as secrets until a struct is
  // placed there.
  C.cover(std::min<uint64_t>(O.Map->knownEnd(), O.Size));
  for (auto [At, Byte] : enumerate(C.Bytes))
    Byte.Secret = !isPublicField(Id, At);
  return C;
}

const Contents &Memory::contents(ObjectId Id) {
  std::shared_ptr<Contents> &C = Now.Objects[Id];
  if (!C)
    C = std::make_shared<Contents>(initial(Id));
  return *C;
}

Contents &Memory::change(ObjectId Id) {
  contents(Id);
  std::shared_ptr<Contents> &C = Now.Objects[Id];
  if (C.use_count() > 1)
    C = std::make_shared<Contents>(*C);
  return *C;
}

unsigned Memory::alignmentAt(ObjectId Id, uint32_t Offset) {
  return MinAlign(contents(Id).Align, Offset);
}

void Memory::settleAliases(ObjectId Id, uint32_t Begin, uint32_t End,
                           bool IsWrite) {
  if (Objects[Id].What != Object::Secret)
    return;
  // Two parameters are equal or apart, but a pointer field may lead anywhere.
  if (Objects[Id].IsFloating)
    std::tie(Begin, End) = std::pair(0, Object::Unbounded);
  for (ObjectId Other : Secrets)
    if (mayAlias(Id, Other)) {
      flush(Other, Begin, End);
      if (IsWrite)
        forget(Other, Begin, End);
    }
}

void Memory::fill(ObjectId Id, uint32_t Begin, uint32_t End) {
  settleAliases(Id, Begin, End, false);
  const Pointer Start = to(Id);
  Contents &C = change(Id);
  C.cover(End);
  for (uint32_t At = Begin; At < End;) {
    const Cell First = C.Bytes[At];
    const unsigned Bytes = runAt(At, End, [&](uint32_t I) {
      return C.Bytes[I].Where == First.Where &&
             C.Bytes[I].Secret == First.Secret;
    });
    if (First.Where == Cell::InMemory) {
      const ValueId Value = emitLoad(B.withConstant(Op::Add, Start.Base, At),
                                     First.Secret ? Start.Stride : NoValue,
                                     describe(Id, Bytes, alignmentAt(Id, At)));
      for (unsigned I = 0; I < Bytes; ++I) {
        Cell &Byte = C.Bytes[At + I];
        Byte.Holder = {Value};
        Byte.Byte = I;
        Byte.Where = Cell::Cached;
      }
    }
    At += Bytes;
  }
}

Word Memory::gather(const Contents &C, uint32_t Offset, unsigned Bytes) {
  ValueId Value = B.constant(0);
  for (unsigned I = 0, Run = 1; I < Bytes; I += Run, Run = 1) {
    const Cell &First = C.at(Offset + I);
    if (First.Where != Cell::Cached)
      continue;
    for (; I + Run < Bytes; ++Run)
      if (const Cell &Next = C.at(Offset + I + Run);
          Next.Where != Cell::Cached || Next.Holder.V != First.Holder.V ||
          Next.Byte != First.Byte + Run)
        break;
    if (Run == 4)
      return First.Holder;
    const ValueId Part = B.mask(B.lshr(numberIn(First.Holder), 8 * First.Byte),
                                maskTrailingOnes<uint32_t>(8 * Run));
    Value = B.bitXor(Value, B.shl(Part, 8 * I));
  }
  return {Value};
}

Word Memory::read(ObjectId Id, uint32_t Offset, unsigned Bytes) {
  if (none_of(seq(Offset, Offset + Bytes), [&](uint32_t At) {
        return contents(Id).at(At).Where == Cell::InMemory;
      }))
    return gather(contents(Id), Offset, Bytes);
  Objects[Id].Read = true;
  fill(Id, Offset, Offset + Bytes);
  const Word Value = gather(contents(Id), Offset, Bytes);
  if (Objects[Id].Large && B.isSecret(Value.V)) {
    flush(Id, Offset, Offset + Bytes);
    forget(Id, Offset, Offset + Bytes);
  }
  return Value;
}

void Memory::write(ObjectId Id, uint32_t Offset, unsigned Bytes, Word Value) {
  const uint32_t End = Offset + Bytes;
  settleAliases(Id, Offset, End, true);
  const bool Secret = B.isSecret(Value.V);
  Contents &C = change(Id);
  C.cover(End);
  for (unsigned I = 0; I < Bytes; ++I)
    C.Bytes[Offset + I] = {Value, uint8_t(I), Cell::Cached, Secret, true};
  if (Secret && Objects[Id].What != Object::Secret)
    C.Mark = W.markOf(Value.V);
  Objects[Id].Written = true;
  if (!Objects[Id].Large) {
    Stores.emplace_back(Id, Offset);
    return;
  }
  flush(Id, Offset, End);
  if (Secret)
    forget(Id, Offset, End);
}

void Memory::flush(ObjectId Id, uint32_t Begin, uint32_t End) {
  End = std::min<size_t>(End, contents(Id).Bytes.size());
  const bool External = Objects[Id].What == Object::Secret;
  for (uint32_t At = Begin; At < End; ++At) {
    if (!contents(Id).Bytes[At].Dirty)
      continue;
    Contents &C = change(Id);
    // A public byte must keep zero in its other shares, so it is stored alone.
    auto HasShares = [&](uint32_t I) {
      return External ? !isPublicField(Id, I) : C.Bytes[I].Secret;
    };
    const unsigned Bytes = runAt(At, End, [&](uint32_t I) {
      return C.Bytes[I].Dirty && HasShares(I) == HasShares(At);
    });
    Access Mem = describe(Id, Bytes, alignmentAt(Id, At));
    Mem.Output = External && HasShares(At);
    // A narrow store ignores the upper bits, so they need no mask.
    const Cell First = C.Bytes[At];
    const ValueId Value = Bytes == 1 ? B.lshr(First.Holder.V, 8 * First.Byte)
                                     : gather(C, At, Bytes).V;
    const Pointer Start = to(Id);
    emitStore(Value, B.withConstant(Op::Add, Start.Base, At), Start.Stride,
              Mem);
    for (unsigned I = 0; I < Bytes; ++I)
      C.Bytes[At + I].Dirty = false;
  }
}

void Memory::forget(ObjectId Id, uint32_t Begin, uint32_t End) {
  End = std::min<size_t>(End, contents(Id).Bytes.size());
  for (uint32_t At = Begin; At < End; ++At) {
    if (const Cell &Byte = contents(Id).at(At);
        Byte.Where != Cell::Cached || Byte.Dirty)
      continue;
    Cell &Byte = change(Id).Bytes[At];
    const PointerId Held = Byte.Holder.Ptr;
    Byte.Holder = {};
    Byte.Where = Cell::InMemory;
    if (Objects[Id].What == Object::Secret)
      Byte.Secret = !isPublicField(Id, At);
    if (Held)
      escape(Pointers[Held], "is kept where it cannot be followed; keep it in "
                             "a variable, in a field of a local struct, or in "
                             "a MASK_SECRET_POINTER");
  }
}

void Memory::giveUp(ObjectId Id) {
  flush(Id);
  forget(Id);
  settleAliases(Id, 0, Object::Unbounded, true);
}

void Memory::flushResults() {
  SmallVector<ObjectId> Visible;
  for (const auto &[Id, C] : Now.Objects)
    if (Objects[Id].What != Object::Local)
      Visible.push_back(Id);
  for (ObjectId Id : Visible) {
    flush(Id);
    forget(Id);
  }
}

} // namespace maskpass
