//===- Wipes.cpp - Zeros over public and secret fields alike --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A public field needs zero in every share, and a secret one a zero
/// under fresh masks. Where the offset decides which, masked code asks at run
/// time. For `struct { uint8_t key[4]; MASK_PUBLIC uint16_t used; }`:
///
///   p[i] = 0   -->   if (i % 6 - 4 < 2) a public store; else a secret one
///
/// What follows the first struct is wiped as more of them. Should it be other
/// data, it is zero all the same.

#include "Wipes.h"

using namespace llvm;

namespace maskpass {

ValueId Wipes::isPublicAt(const Object &O, ValueId Offset) {
  auto IsPublic = [&](uint64_t At) {
    return O.Map->at(At) >= ByteKind::MaybePublic;
  };
  // Whether At is among the public ones of the Count bytes from First on.
  auto Among = [&](ValueId At, uint32_t First, uint32_t Count) {
    ValueId Any = W.Zero;
    for (uint32_t Begin = 0, End = 0; Begin < Count; Begin = ++End) {
      while (End < Count && IsPublic(First + End))
        ++End;
      if (End > Begin)
        Any = B.bitOr(Any, B.withConstant(Op::ULt,
                                          B.withConstant(Op::Sub, At, Begin),
                                          End - Begin));
    }
    return Any;
  };
  const uint32_t Known = O.Map->knownEnd();
  uint32_t Period = O.Map->endlessPeriod();
  if (!Period && O.Declared && O.Declared->innermost().isRecord())
    Period = O.Declared->innermost().Size;
  if (!Period || O.Size <= Known)
    return Among(Offset, 0, Known);
  auto Rest = [&](ValueId At) {
    const ValueId Element = B.withConstant(Op::UDiv, At, Period);
    return B.make(Op::Sub, {At, B.withConstant(Op::Mul, Element, Period)});
  };
  if (Known % Period == 0 && all_of(seq(Known), [&](uint32_t At) {
        return IsPublic(At) == IsPublic(At + Period);
      }))
    return Among(Rest(Offset), 0, Period);
  return B.make(
      Op::Select,
      {B.withConstant(Op::ULt, Offset, Known), Among(Offset, 0, Known),
       Among(Rest(B.withConstant(Op::Sub, Offset, Known)), Known, Period)});
}

bool Wipes::store(const Pointer &To, const Datum &Value, unsigned Bytes) {
  if (To.Targets.size() != 1 || !To.Indices.empty() ||
      W.F.constant(To.Offset) || Branches.Predicate != NoValue ||
      any_of(Value, [&](Word Part) { return W.F.constant(Part.V) != 0u; }))
    return false;
  const ObjectId Id = To.Targets[0];
  const Object &O = Objects[Id];
  // No test can tell which member a union holds.
  if (!O.Map || O.Map->isPlain() ||
      O.Map->under(Span::only(0), O.Map->knownEnd()).hasDoubt())
    return false;
  FieldRules Rules(*this, Mem.Places);
  if (const KindSet Kinds = Rules.kindsUnder(To, Id, Bytes);
      Rules.splitsIntoBytes(To, Bytes) ||
      !(Kinds.hasDoubt() || (Kinds.hasPublic() && Kinds.hasMasked())))
    return false;
  for (unsigned At = 0; At < Bytes && !Try.stopped(); ++At) {
    Pointer Byte = Pointers.moved(To, B.constant(At));
    auto StoreAs = [&](Enclosure::FieldKind Kind) {
      Byte.Within.name(Kind, 1, false);
      Mem.Accesses.store(Pointers.intern(Byte)[0].Ptr, {{W.Zero}}, 1, {});
      return Datum();
    };
    Branches.fork(
        isPublicAt(O, Byte.Offset),
        [&] { return StoreAs(Enclosure::PublicField); },
        [&] { return StoreAs(Enclosure::SecretField); });
  }
  return true;
}

} // namespace maskpass
