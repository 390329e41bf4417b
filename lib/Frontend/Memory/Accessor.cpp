//===- Accessor.cpp - Loads and stores through pointers -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Accessor.h"
#include "Memory/Transfers.h"

using namespace llvm;

namespace maskpass {

/// The most pointers that an access at a run-time index chooses among.
constexpr uint32_t MostChoices = 64;

Datum Accessor::load(PointerId From, unsigned Bytes, Manner How) {
  if (Try.Observer)
    Try.Observer->access(*this, Pointers[From], Bytes, false);
  Datum Value;
  for (unsigned At = 0; At < Bytes; At += 4)
    Value.push_back(loadWord(Pointers.moved(Pointers[From], B.constant(At)),
                             std::min(4u, Bytes - At), How));
  return Value;
}

void Accessor::store(PointerId To, const Datum &Value, unsigned Bytes,
                     Manner How) {
  if (Try.Observer)
    Try.Observer->access(*this, Pointers[To], Bytes, true);
  for (unsigned At = 0; At < Bytes && !Try.stopped(); At += 4)
    storeWord(Pointers.moved(Pointers[To], B.constant(At)), Value[At / 4],
              std::min(4u, Bytes - At), How);
}

Word Accessor::loadWord(const Pointer &P, unsigned Bytes, Manner How) {
  if (!P.Indices.empty())
    return Tables.lookUp(P, Bytes);
  Rules.checkRead(P, Bytes);
  if (Rules.splitsIntoBytes(P, Bytes)) {
    ValueId Value = W.Zero;
    for (unsigned I = 0; I < Bytes; ++I)
      Value = B.bitXor(
          Value,
          B.shl(loadWord(Pointers.moved(P, B.constant(I)), 1, {}).V, 8 * I));
    return {Value};
  }
  if (const auto Place = Places.exact(P, Bytes)) {
    Places.noteExact(Place->first, Place->second, Bytes, How);
    return Cache.read(Place->first, Place->second, Bytes);
  }
  if (const std::optional<uint32_t> Offset = W.F.constant(P.Offset);
      Offset && P.Targets.size() == 1)
    if (const std::optional<Word> Known =
            Constants.constantAt(P.Targets[0], *Offset, Bytes);
        Known && (!How.Volatile || Known->Ptr))
      return *Known;
  if (const std::optional<Word> Chosen = loadAmongPointers(P, Bytes))
    return *Chosen;
  return loadAnywhere(P, Bytes, How);
}

/// Reads from a small array of pointers as a choice among its elements, which
/// keeps what they point to.
std::optional<Word> Accessor::loadAmongPointers(const Pointer &P,
                                                unsigned Bytes) {
  if (Bytes != 4 || P.Targets.size() != 1 || P.Targets[0] == Elsewhere)
    return std::nullopt;
  const ObjectId Id = P.Targets[0];
  if (Objects[Id].What == Object::Public ||
      (Objects[Id].What == Object::Constant &&
       !W.P.Symbols[Try.symbolOf(*Objects[Id].Global)].Contents.empty()))
    return std::nullopt;
  const Footprint Touched = Places.footprint(P, Id, Bytes);
  if ((Touched.End - Touched.Begin) / Touched.Step > MostChoices)
    return std::nullopt;
  SmallVector<std::pair<uint32_t, Word>> Choices;
  for (uint32_t At = Touched.Begin; At + 4 <= Touched.End; At += Touched.Step) {
    if (!Objects[Id].isTracked()) {
      const std::optional<Word> Known = Constants.constantAt(Id, At, 4);
      if (!Known)
        return std::nullopt;
      Choices.emplace_back(At, *Known);
    } else if (const Cell &Byte = Cache.contents(Id).at(At);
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
      Choice = Cache.gather(Cache.contents(Id), At, 4);
    Value = Value ? Pointers.choose(B.withConstant(Op::Eq, P.Offset, At),
                                    Choice, *Value)
                  : Choice;
  }
  return Value;
}

Word Accessor::loadAnywhere(const Pointer &P, unsigned Bytes, Manner How) {
  ObjectId Region = P.Targets.empty() ? Elsewhere : P.Targets[0];
  bool Secret = false, Constant = !P.Targets.empty() && !How.Volatile;
  for (ObjectId Id : P.Targets) {
    Object &O = Objects[Id];
    O.Read = true;
    Objects.alias(Id, Region);
    Constant &= O.What == Object::Constant && O.Global &&
                !W.P.Symbols[Try.symbolOf(*O.Global)].Contents.empty();
    if (!O.isTracked())
      continue;
    const Footprint Touched = Places.footprint(P, Id, Bytes);
    Cache.flush(Id, Touched.Begin, Touched.End);
    Cache.settleAliases(Id, Touched.Begin, Touched.End, false);
    const Contents &C = Cache.contents(Id);
    bool Here = false;
    for (uint32_t At = Touched.Begin;
         At < std::min<size_t>(Touched.End, C.Bytes.size()); ++At)
      if (Touched.covers(At)) {
        Here |= C.Bytes[At].Secret;
        // Its bits are read, and what it points to is lost.
        Pointers.numberIn(C.Bytes[At].Holder);
      }
    if (O.What == Object::Secret)
      Here = Rules.kindsUnder(P, Id, Bytes).hasMasked();
    if (Here)
      Region = Id;
    Secret |= Here;
  }
  if (Secret && any_of(P.Targets, [&](ObjectId Id) {
        return Objects[Id].isTracked() && Cache.contents(Id).Escaped;
      }))
    W.fail(
        "this pointer may point to a secret or to a local that unmasked code "
        "can reach; copy that local first");
  Access Mem = accessTo(Region, Bytes, How.Align);
  Mem.Volatile = How.Volatile && !Pointers.isTracked(P);
  Mem.Constant = Constant;
  return {emitLoad(W, Pointers.addressOf(P), Secret ? P.Stride : NoValue, Mem,
                   Secret ? Cache.contents(Region).Mark : 0)};
}

void Accessor::refuseSecretIn(ObjectId Id, ValueId Value) {
  const Object &O = Objects[Id];
  if (O.What == Object::Secret)
    W.failOn(Value,
             "a secret is stored in a public field of " + quoted(O.Name) +
                 "; remove MASK_PUBLIC, or use mask_declassify",
             false);
  else if (O.isTracked())
    W.failOn(Value,
             "a secret is stored in a local that unmasked code can "
             "reach; give the secret a variable of its own",
             false);
  else
    W.failOn(Value,
             "a secret is stored in " +
                 (O.Name.empty() ? "memory" : quoted(O.Name)) +
                 ", which is not marked; add MASK_SECRET to the "
                 "parameter or global, or use mask_declassify",
             false);
}

void Accessor::storeWord(const Pointer &P, Word Value, unsigned Bytes,
                         Manner How) {
  if (!P.Indices.empty())
    return W.failOn(P.Indices[0].Index,
                    "store at an address that depends on a secret; write every "
                    "element, and choose each one's value with ?:");
  Rules.checkWrite(P, Value.V, Bytes);
  if (Rules.splitsIntoBytes(P, Bytes)) {
    for (unsigned I = 0; I < Bytes; ++I)
      storeWord(Pointers.moved(P, B.constant(I)),
                {B.mask(B.lshr(Pointers.numberIn(Value), 8 * I), 0xff)}, 1, {});
    return;
  }
  mirrorStore(P, Value, Bytes, How);
  const auto Place = Places.exact(P, Bytes);
  if (!Place) {
    if (!storeAmongPointers(P, Value, Bytes))
      storeAnywhere(P, Value, Bytes, How);
    return;
  }
  const auto [Id, Offset] = *Place;
  Places.noteExact(Id, Offset, Bytes, How);
  // A copy of a whole struct brings public and secret bytes in one word.
  bool Mixed = false;
  if (B.isSecret(Value.V)) {
    const auto [SecretBits, PublicBits] = W.bitsOf(Value.V);
    for (unsigned I = 0; I < Bytes; ++I) {
      const uint32_t Byte = 0xffu << 8 * I;
      if (Objects.isPublicField(Id, Offset + I) && (SecretBits & Byte))
        return refuseSecretIn(Id, Value.V);
      Mixed |= !(SecretBits & Byte) &&
               ((PublicBits & Byte) || Objects.isPublicField(Id, Offset + I));
    }
  }
  if (!Mixed)
    return Cache.write(Id, Offset, Bytes, Value);
  for (unsigned I = 0; I < Bytes; ++I)
    Cache.write(Id, Offset + I, 1, {B.mask(B.lshr(Value.V, 8 * I), 0xff)});
}

/// Writes to a local's few pointers to masked memory as a choice for each,
/// which keeps what they point to.
bool Accessor::storeAmongPointers(const Pointer &P, Word Value,
                                  unsigned Bytes) {
  if (Bytes != 4 || P.Targets.size() != 1 ||
      Objects[P.Targets[0]].What != Object::Local ||
      (!Value.Ptr && W.F.constant(Value.V) != 0u))
    return false;
  const ObjectId Id = P.Targets[0];
  auto IsTracked = [&](Word Part) {
    return Part.Ptr && Pointers.isTracked(Pointers[Part.Ptr]);
  };
  if (Cache.contents(Id).Escaped)
    return false;
  const Footprint Touched = Places.footprint(P, Id, Bytes);
  if (Touched.Step < 4 ||
      (Touched.End - Touched.Begin) / Touched.Step > MostChoices)
    return false;
  bool Matters = IsTracked(Value);
  SmallVector<uint32_t> Offsets;
  for (uint32_t At = Touched.Begin; At + 4 <= Touched.End; At += Touched.Step) {
    const Cell &Byte = Cache.contents(Id).at(At);
    if (!Touched.covers(At))
      continue;
    if (Byte.Where == Cell::InMemory || Byte.Secret)
      return false;
    Matters |= IsTracked(Byte.Holder);
    Offsets.push_back(At);
  }
  if (!Matters)
    return false;
  for (uint32_t At : Offsets)
    Cache.write(Id, At, 4,
                Pointers.choose(B.withConstant(Op::Eq, P.Offset, At), Value,
                                Cache.read(Id, At, 4)));
  return true;
}

/// Accounts for a store that may hit Id. Returns whether it is an output.
bool Accessor::clobber(const Pointer &P, ObjectId Id, ValueId Value,
                       unsigned Bytes) {
  const Object &O = Objects[Id];
  const Footprint Touched = Places.footprint(P, Id, Bytes);
  const bool Secret = B.isSecret(Value);
  const KindSet Kinds =
      O.What == Object::Secret ? Rules.kindsUnder(P, Id, Bytes) : KindSet();
  using Spared = ByteCache::Spared;
  Cache.settleAliases(Id, Touched.Begin, Touched.End, true,
                      !Kinds.hasPublic()                   ? Spared::All
                      : O.IsFloating && !O.Map->hasLinks() ? Spared::Pointers
                                                           : Spared::None);
  Cache.flush(Id, Touched.Begin, Touched.End);

  if (Touched.End != Object::Unbounded)
    Cache.change(Id).cover(Touched.End);
  const size_t End =
      std::min<size_t>(Touched.End, Cache.contents(Id).Bytes.size());
  for (uint32_t At = Touched.Begin; At < End; ++At) {
    const bool Public = Objects.isPublicField(Id, At);
    if (!Touched.covers(At) || (Public && !Kinds.hasPublic()))
      continue;
    if (Cache.contents(Id).Bytes[At].Where == Cell::Cached)
      Cache.forget(Id, At, At + 1);
    Contents &C = Cache.change(Id);
    C.cover(End);
    C.Bytes[At].Where = Cell::InMemory;
    C.Bytes[At].Secret |= Secret && !Public;
  }
  if (O.What != Object::Secret) {
    if (Secret)
      Cache.change(Id).Mark = W.markOf(Value);
    return false;
  }
  if (auto &First = W.F.constant(Value) == 0u ? Objects[Id].WipedAsBytes
                                              : Objects[Id].WrittenAsBytes;
      O.IsFloating && !P.Within.IsInStruct && !First)
    First = B.Loc;
  if (Kinds.hasPublic() && Kinds.hasMasked())
    W.failFrom(O.Mark, "this store may hit public or secret fields of " +
                           quoted(O.Name) + "; write each field by its name");
  else if (Kinds.hasPublic() && Secret)
    refuseSecretIn(Id, Value);
  return Kinds.hasMasked();
}

void Accessor::storeAnywhere(const Pointer &P, Word Value, unsigned Bytes,
                             Manner How) {
  if (Value.Ptr || !Pointers.isTracked(P))
    Cache.escape(
        Value,
        "is stored where it cannot be followed; keep it in a "
        "variable, in a field of a local struct, or in a MASK_SECRET_POINTER");
  const ObjectId Region = P.Targets.empty() ? Elsewhere : P.Targets[0];
  Access Mem = accessTo(Region, Bytes, How.Align);
  for (ObjectId Id : P.Targets) {
    Objects[Id].Written = true;
    Objects.alias(Id, Region);
    const bool Followed =
        Objects[Id].isTracked() && !Cache.contents(Id).Escaped;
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
  if (!Pointers.isTracked(P) && B.isSecret(Value.V))
    return refuseSecretIn(Elsewhere, Value.V);
  Mem.Volatile = How.Volatile && !Pointers.isTracked(P);
  emitStore(W, Value.V, Pointers.addressOf(P),
            Pointers.isTracked(P) ? P.Stride : NoValue, Mem);
}

Datum Accessor::loadInShare(const Pointer &P, unsigned Share, Manner How) {
  const unsigned Bytes = DL.getPointerSize();
  for (ObjectId Id : P.Targets) {
    Objects[Id].Read = true;
    Objects.alias(Id, P.Targets[0]);
    const Footprint Touched = Places.footprint(P, Id, Bytes);
    Cache.flush(Id, Touched.Begin, Touched.End);
    Cache.settleAliases(Id, Touched.Begin, Touched.End, false);
  }
  const ValueId Address =
      B.add(Pointers.addressOf(P), B.withConstant(Op::Mul, P.Stride, Share));
  Datum Value;
  for (unsigned At = 0; At < Bytes; At += 4)
    Value.push_back({emitLoad(W, B.withConstant(Op::Add, Address, At), NoValue,
                              accessTo(P.Targets[0], 4, How.Align))});
  return Value;
}

void Accessor::storeInShare(const Pointer &P, unsigned Share,
                            const Datum &Value, Manner How) {
  for (ObjectId Id : P.Targets) {
    Objects[Id].Written = true;
    Objects.alias(Id, P.Targets[0]);
    const Footprint Touched = Places.footprint(P, Id, 4 * Value.size());
    Cache.settleAliases(Id, Touched.Begin, Touched.End, true);
    Cache.flush(Id, Touched.Begin, Touched.End);
    Cache.forget(Id, Touched.Begin, Touched.End);
  }
  const ValueId Address =
      B.add(Pointers.addressOf(P), B.withConstant(Op::Mul, P.Stride, Share));
  for (auto [Index, Part] : enumerate(Value))
    emitStore(W, Part.V, B.withConstant(Op::Add, Address, 4 * Index), NoValue,
              accessTo(P.Targets[0], 4, How.Align));
}

} // namespace maskpass
