//===- Mirrors.cpp - Public fields that share bytes with secrets ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file In a local union, a byte may be a public field on one path and a
/// secret on another, so it counts as secret once the paths have met. Such a
/// local gets two public companions: its mirror has each public byte that is
/// stored, and its taint says which bytes are secret.
///
///   if (tag) u.a.fill = 3;     mirror = 3   taint = 0
///   else     u.b.key = k;                   taint = ~0
///   if (tag) use(u.a.fill);    trap unless taint is 0; use(mirror)
///
/// No share is ever read as a public value, whatever the tag says.

#include "Accessor.h"
#include "Memory/Promotions.h"

using namespace llvm;

namespace maskpass {

void Accessor::addMirror(ObjectId Id) {
  if (!Promotions::of(Try).Mirrored.contains(Objects[Id].Key))
    return;
  Objects[Id].Mirror = Cache.addLocal(Objects[Id].Size);
  Cache.addLocal(Objects[Id].Size);
}

Pointer Accessor::companionOf(const Pointer &P, bool Taint) {
  Pointer Same = Pointers.moved(
      Pointers.to(Objects[P.Targets[0]].Mirror + Taint), P.Offset);
  Same.Within = P.Within;
  return Same;
}

void Accessor::mirrorStore(const Pointer &P, Word Value, unsigned Bytes,
                           Manner How) {
  if (none_of(P.Targets, [&](ObjectId Id) { return Objects[Id].Mirror; }))
    return;
  if (P.Targets.size() > 1 || Objects[P.Targets[0]].What != Object::Local)
    return W.fail("a local with public fields in a union is written through a "
                  "pointer that may also lead elsewhere; use one pointer for "
                  "each local");
  uint32_t Taint = 0;
  const uint32_t Secret = W.bitsOf(Value.V).first;
  for (unsigned I = 0; I < 4; ++I)
    if (Secret >> 8 * I & 0xff)
      Taint |= 0xffu << 8 * I;
  const ValueId Public = B.mask(Value.V, ~Taint);
  if (B.isSecret(Public))
    Taint = ~0u;
  else if (~Taint & maskTrailingOnes<uint32_t>(8 * Bytes))
    storeWord(companionOf(P, false), {Public}, Bytes, How);
  storeWord(companionOf(P, true), {B.constant(Taint)}, Bytes, How);
}

std::optional<Accessor::Reflection>
Accessor::loadMirrored(const Pointer &P, unsigned Bytes, Manner How) {
  if (P.Targets.size() != 1 || !P.Indices.empty() ||
      Objects[P.Targets[0]].What != Object::Local)
    return std::nullopt;
  if (!Objects[P.Targets[0]].Mirror) {
    if (const void *Key = Objects[P.Targets[0]].Key)
      Promotions::of(Try).Blurred.insert(Key);
    return std::nullopt;
  }
  auto Load = [&](bool Taint) {
    return load(Pointers.intern(companionOf(P, Taint))[0].Ptr, Bytes, How);
  };
  ValueId Taint = W.Zero;
  for (Word Part : Load(true))
    Taint = B.bitOr(Taint, Part.V);
  if (W.F.constant(Taint).value_or(0))
    return std::nullopt;
  return Reflection{Load(false), B.withConstant(Op::Eq, Taint, 0)};
}

} // namespace maskpass
