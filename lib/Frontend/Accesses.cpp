//===- Accesses.cpp - Loads and stores through pointers -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Memory.h"

using namespace llvm;

namespace maskpass {
namespace {

/// Offsets into a buffer of unknown size beyond this are not cached.
constexpr uint32_t LargestCached = 1 << 16;

} // namespace

std::optional<std::pair<ObjectId, uint32_t>> Memory::exact(const Pointer &P,
                                                           unsigned Bytes) {
  const std::optional<uint32_t> Offset = W.F.constant(P.Offset);
  if (!Offset || P.Targets.size() != 1 || !P.Indices.empty())
    return std::nullopt;
  const ObjectId Id = P.Targets[0];
  const Object &O = Objects[Id];
  const uint32_t Size = O.Size == Object::Unbounded ? LargestCached : O.Size;
  if (!O.isTracked() || O.IsFloating || uint64_t(*Offset) + Bytes > Size ||
      contents(Id).Escaped)
    return std::nullopt;
  return std::pair(Id, *Offset);
}

void Memory::noteExact(ObjectId Id, uint32_t Offset, unsigned Bytes,
                       Manner How) {
  Object &O = Objects[Id];
  if (O.What != Object::Secret)
    return;
  O.Large |= Offset >= Object::LargestInValues;
  O.Extent = std::max(O.Extent, Offset + Bytes);
  O.Reach = std::max(O.Reach, O.Extent);
  if (const unsigned Align = MinAlign(std::min(How.Align, 4u), Offset);
      Align > contents(Id).Align)
    change(Id).Align = Align;
}

Span Memory::offsetsOf(const Pointer &P, ObjectId Id, unsigned Bytes) {
  Span Offsets = W.Ranges.of(P.Offset, Now.Known);
  if (Offsets.Step && P.Within.Sure.End != Object::Unbounded)
    Offsets =
        Offsets.within(P.Within.Sure.Begin, int64_t(P.Within.Sure.End) - Bytes);
  else if (Offsets.Step && P.Within.Sure.Begin)
    Offsets = Offsets.within(P.Within.Sure.Begin, Span::Limit);
  if (const uint32_t Size = Objects[Id].Size;
      Offsets.Step && Size != Object::Unbounded)
    Offsets = Offsets.within(0, int64_t(Size) - Bytes);
  return Offsets;
}

Memory::Footprint Memory::footprint(const Pointer &P, ObjectId Id,
                                    unsigned Bytes) {
  Object &O = Objects[Id];
  if (O.isTracked() && !O.Large && O.Size != Object::Unbounded &&
      O.Size > Object::LargestInValues) {
    O.Large = true;
    W.Try.Strategy.LargeLocals.insert(O.Key);
  }
  if (O.isTracked() && !O.Large && O.Written)
    W.Irregular.push_back({P.Offset, false});
  Span Offsets = offsetsOf(P, Id, Bytes);
  if (Offsets.Min < 0)
    O.Reach = Object::Unbounded;
  Offsets = Offsets.within(0, int64_t(O.Size) - Bytes);
  Footprint Touched;
  if (Offsets.first() > Offsets.Max)
    return Touched;
  Touched.Begin = Offsets.first();
  Touched.End = O.Size == Object::Unbounded && Offsets.Max >= LargestCached
                    ? Object::Unbounded
                    : Offsets.Max + Bytes;
  Touched.Step = std::max<int64_t>(Offsets.Step, 1);
  Touched.Bytes = Bytes;
  O.Reach = std::max(O.Reach, Touched.End);
  return Touched;
}

Datum Memory::load(PointerId From, unsigned Bytes, Manner How) {
  if (W.Try.Observer)
    W.Try.Observer->access(*this, W, Pointers[From], Bytes, false);
  Datum Value;
  for (unsigned At = 0; At < Bytes; At += 4)
    Value.push_back(loadWord(moved(Pointers[From], B.constant(At)),
                             std::min(4u, Bytes - At), How));
  return Value;
}

void Memory::store(PointerId To, const Datum &Value, unsigned Bytes,
                   Manner How) {
  if (W.Try.Observer)
    W.Try.Observer->access(*this, W, Pointers[To], Bytes, true);
  for (unsigned At = 0; At < Bytes && !W.Try.stopped(); At += 4)
    storeWord(moved(Pointers[To], B.constant(At)), Value[At / 4],
              std::min(4u, Bytes - At), How);
}

Word Memory::loadWord(const Pointer &P, unsigned Bytes, Manner How) {
  if (!P.Indices.empty())
    return lookUp(P, Bytes);
  checkRead(P, Bytes);
  if (splitsIntoBytes(P, Bytes)) {
    ValueId Value = W.Zero;
    for (unsigned I = 0; I < Bytes; ++I)
      Value = B.bitXor(
          Value, B.shl(loadWord(moved(P, B.constant(I)), 1, {}).V, 8 * I));
    return {Value};
  }
  if (const auto Place = exact(P, Bytes)) {
    noteExact(Place->first, Place->second, Bytes, How);
    return read(Place->first, Place->second, Bytes);
  }
  if (const std::optional<uint32_t> Offset = W.F.constant(P.Offset);
      Offset && P.Targets.size() == 1)
    if (const std::optional<Word> Known =
            constantAt(P.Targets[0], *Offset, Bytes);
        Known && (!How.Volatile || Known->Ptr))
      return *Known;
  if (const std::optional<Word> Chosen = loadAmongPointers(P, Bytes))
    return *Chosen;
  return loadAnywhere(P, Bytes, How);
}

/// Reads from a small array of pointers as a choice among its elements, which
/// keeps what they point to.
std::optional<Word> Memory::loadAmongPointers(const Pointer &P,
                                              unsigned Bytes) {
  constexpr uint32_t MostChoices = 64;
  if (Bytes != 4 || P.Targets.size() != 1 || P.Targets[0] == Elsewhere)
    return std::nullopt;
  const ObjectId Id = P.Targets[0];
  if (Objects[Id].What == Object::Public ||
      (Objects[Id].What == Object::Constant &&
       !W.P.Symbols[W.Try.symbolOf(*Objects[Id].Global)].Contents.empty()))
    return std::nullopt;
  const Footprint Touched = footprint(P, Id, Bytes);
  if ((Touched.End - Touched.Begin) / Touched.Step > MostChoices)
    return std::nullopt;
  SmallVector<std::pair<uint32_t, Word>> Choices;
  for (uint32_t At = Touched.Begin; At + 4 <= Touched.End; At += Touched.Step) {
    if (!Objects[Id].isTracked()) {
      const std::optional<Word> Known = constantAt(Id, At, 4);
      if (!Known)
        return std::nullopt;
      Choices.emplace_back(At, *Known);
    } else if (const Cell &Byte = contents(Id).at(At);
               Byte.Where == Cell::Cached && !Byte.Byte) {
      Choices.emplace_back(At, Byte.Holder);
    } else if (Byte.Where != Cell::Undefined) {
      return std::nullopt;
    }
  }
  if (none_of(Choices, [](const auto &C) { return C.second.Ptr; }))
    return std::nullopt;
  std::optional<Word> Value;
  for (auto [At, Choice] : Choices) {
    if (Objects[Id].isTracked())
      Choice = gather(contents(Id), At, 4);
    Value = Value ? choose(B.withConstant(Op::Eq, P.Offset, At), Choice, *Value)
                  : Choice;
  }
  return Value;
}

Word Memory::loadAnywhere(const Pointer &P, unsigned Bytes, Manner How) {
  ObjectId Region = P.Targets.empty() ? Elsewhere : P.Targets[0];
  bool Secret = false, Constant = !P.Targets.empty() && !How.Volatile;
  for (ObjectId Id : P.Targets) {
    Object &O = Objects[Id];
    O.Read = true;
    alias(Id, Region);
    Constant &= O.What == Object::Constant && O.Global &&
                !W.P.Symbols[W.Try.symbolOf(*O.Global)].Contents.empty();
    if (!O.isTracked())
      continue;
    const Footprint Touched = footprint(P, Id, Bytes);
    flush(Id, Touched.Begin, Touched.End);
    settleAliases(Id, Touched.Begin, Touched.End, false);
    const Contents &C = contents(Id);
    bool Here = false;
    for (uint32_t At = Touched.Begin;
         At < std::min<size_t>(Touched.End, C.Bytes.size()); ++At)
      if (Touched.covers(At)) {
        Here |= C.Bytes[At].Secret;
        // Its bits are read, and what it points to is lost.
        numberIn(C.Bytes[At].Holder);
      }
    if (O.What == Object::Secret)
      Here = kindsUnder(P, Id, Bytes).hasMasked();
    if (Here)
      Region = Id;
    Secret |= Here;
  }
  if (Secret && any_of(P.Targets, [&](ObjectId Id) {
        return Objects[Id].isTracked() && contents(Id).Escaped;
      }))
    W.fail(
        "this pointer may point to a secret or to a local that unmasked code "
        "can reach; copy that local first");
  Access Mem = describe(Region, Bytes, How.Align);
  Mem.Volatile = How.Volatile && !isTracked(P);
  Mem.Constant = Constant;
  return {emitLoad(addressOf(P), Secret ? P.Stride : NoValue, Mem)};
}

void Memory::refuseSecretIn(ObjectId Id, ValueId Value) {
  const Object &O = Objects[Id];
  if (O.What == Object::Secret)
    W.failOn(Value, "a secret is stored in a public field of " +
                        quoted(O.Name) +
                        "; remove MASK_PUBLIC, or use mask_declassify");
  else if (O.isTracked())
    W.failOn(Value, "a secret is stored in a local that unmasked code can "
                    "reach; give the secret a variable of its own");
  else
    W.failOn(Value, "a secret is stored in " +
                        (O.Name.empty() ? "memory" : quoted(O.Name)) +
                        ", which is not marked; add MASK_SECRET to the "
                        "parameter or global, or use mask_declassify");
}

void Memory::storeWord(const Pointer &P, Word Value, unsigned Bytes,
                       Manner How) {
  if (!P.Indices.empty())
    return W.failOn(P.Indices[0].Index,
                    "store at an address that depends on a secret; write every "
                    "element, and choose each one's value with ?:");
  checkWrite(P, Value.V, Bytes);
  if (splitsIntoBytes(P, Bytes)) {
    for (unsigned I = 0; I < Bytes; ++I)
      storeWord(moved(P, B.constant(I)),
                {B.mask(B.lshr(numberIn(Value), 8 * I), 0xff)}, 1, {});
    return;
  }
  const auto Place = exact(P, Bytes);
  if (!Place)
    return storeAnywhere(P, Value, Bytes, How);
  const auto [Id, Offset] = *Place;
  noteExact(Id, Offset, Bytes, How);
  // A copy of a whole struct brings public and secret bytes in one word.
  bool Mixed = false;
  if (B.isSecret(Value.V)) {
    const auto [SecretBits, PublicBits] = W.bitsOf(Value.V);
    for (unsigned I = 0; I < Bytes; ++I) {
      const uint32_t Byte = 0xffu << 8 * I;
      if (isPublicField(Id, Offset + I) && (SecretBits & Byte))
        return refuseSecretIn(Id, Value.V);
      Mixed |= !(SecretBits & Byte) &&
               ((PublicBits & Byte) || isPublicField(Id, Offset + I));
    }
  }
  if (!Mixed)
    return write(Id, Offset, Bytes, Value);
  for (unsigned I = 0; I < Bytes; ++I)
    write(Id, Offset + I, 1, {B.mask(B.lshr(Value.V, 8 * I), 0xff)});
}

/// Accounts for a store that may hit Id. Returns whether it is an output.
bool Memory::clobber(const Pointer &P, ObjectId Id, ValueId Value,
                     unsigned Bytes) {
  const Object &O = Objects[Id];
  const Footprint Touched = footprint(P, Id, Bytes);
  settleAliases(Id, Touched.Begin, Touched.End, true);
  flush(Id, Touched.Begin, Touched.End);

  const bool Secret = B.isSecret(Value);
  const KindSet Kinds =
      O.What == Object::Secret ? kindsUnder(P, Id, Bytes) : KindSet();
  if (Touched.End != Object::Unbounded)
    change(Id).cover(Touched.End);
  const size_t End = std::min<size_t>(Touched.End, contents(Id).Bytes.size());
  for (uint32_t At = Touched.Begin; At < End; ++At) {
    const bool Public = isPublicField(Id, At);
    if (!Touched.covers(At) || (Public && !Kinds.hasPublic()))
      continue;
    if (contents(Id).Bytes[At].Where == Cell::Cached)
      forget(Id, At, At + 1);
    Contents &C = change(Id);
    C.cover(End);
    C.Bytes[At].Where = Cell::InMemory;
    C.Bytes[At].Secret |= Secret && !Public;
  }
  if (O.What != Object::Secret) {
    if (Secret)
      change(Id).Mark = W.markOf(Value);
    return false;
  }
  if (Kinds.hasPublic() && Kinds.hasMasked())
    W.failFrom(O.Mark, "this store may hit public or secret fields of " +
                           quoted(O.Name) + "; write each field by its name");
  else if (Kinds.hasPublic() && Secret)
    refuseSecretIn(Id, Value);
  return Kinds.hasMasked();
}

void Memory::storeAnywhere(const Pointer &P, Word Value, unsigned Bytes,
                           Manner How) {
  if (Value.Ptr || !isTracked(P))
    escape(
        Value,
        "is stored where it cannot be followed; keep it in a "
        "variable, in a field of a local struct, or in a MASK_SECRET_POINTER");
  const ObjectId Region = P.Targets.empty() ? Elsewhere : P.Targets[0];
  Access Mem = describe(Region, Bytes, How.Align);
  for (ObjectId Id : P.Targets) {
    Objects[Id].Written = true;
    alias(Id, Region);
    const bool Followed = Objects[Id].isTracked() && !contents(Id).Escaped;
    if (Followed)
      Mem.Output |= clobber(P, Id, Value.V, Bytes);
    else if (B.isSecret(Value.V))
      return refuseSecretIn(Id, Value.V);
  }
  // An output may be refreshed, which leaves no local byte public.
  for (ObjectId Id : P.Targets)
    if (Mem.Output && !B.isSecret(Value.V) &&
        Objects[Id].What != Object::Secret)
      clobber(P, Id, B.asSecret(Value.V), Bytes);
  if (!isTracked(P) && B.isSecret(Value.V))
    return refuseSecretIn(Elsewhere, Value.V);
  Mem.Volatile = How.Volatile && !isTracked(P);
  emitStore(Value.V, addressOf(P), isTracked(P) ? P.Stride : NoValue, Mem);
}

Datum Memory::loadInShare(const Pointer &P, unsigned Share, Manner How) {
  const unsigned Bytes = W.Try.Facts.DL.getPointerSize();
  for (ObjectId Id : P.Targets) {
    Objects[Id].Read = true;
    alias(Id, P.Targets[0]);
    const Footprint Touched = footprint(P, Id, Bytes);
    flush(Id, Touched.Begin, Touched.End);
    settleAliases(Id, Touched.Begin, Touched.End, false);
  }
  const ValueId Address =
      B.add(addressOf(P), B.withConstant(Op::Mul, P.Stride, Share));
  Datum Value;
  for (unsigned At = 0; At < Bytes; At += 4)
    Value.push_back({emitLoad(B.withConstant(Op::Add, Address, At), NoValue,
                              describe(P.Targets[0], 4, How.Align))});
  return Value;
}

void Memory::storeInShare(const Pointer &P, unsigned Share, const Datum &Value,
                          Manner How) {
  for (ObjectId Id : P.Targets) {
    Objects[Id].Written = true;
    alias(Id, P.Targets[0]);
    const Footprint Touched = footprint(P, Id, 4 * Value.size());
    settleAliases(Id, Touched.Begin, Touched.End, true);
    flush(Id, Touched.Begin, Touched.End);
    forget(Id, Touched.Begin, Touched.End);
  }
  const ValueId Address =
      B.add(addressOf(P), B.withConstant(Op::Mul, P.Stride, Share));
  for (auto [Index, Part] : enumerate(Value))
    emitStore(Part.V, B.withConstant(Op::Add, Address, 4 * Index), NoValue,
              describe(P.Targets[0], 4, How.Align));
}

} // namespace maskpass
