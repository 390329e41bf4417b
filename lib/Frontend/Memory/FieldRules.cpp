//===- FieldRules.cpp - Accesses that public fields rule out --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "FieldRules.h"

using namespace llvm;

namespace maskpass {

KindSet FieldRules::kindsUnder(const Pointer &P, ObjectId Id, unsigned Bytes) {
  const FieldMap &Map = *Objects[Id].Map;
  const Span Starts = Places.offsetsOf(P, Id, Bytes);
  const Enclosure &Named = P.Within;
  const bool IsNamed = Named.Field != Enclosure::AnyField &&
                       (!Named.IsLoose || Bytes <= Named.FieldBytes);
  KindSet Kinds;
  if (!Map.isPlain())
    Kinds = Map.under(Starts, Bytes);
  // A span has more offsets than the code uses, and a field's name says which.
  // So it does before the start of the object, where the map ends.
  const bool IsExact = !Starts.Step && Starts.Min >= 0;
  KindSet ByName;
  if (IsNamed && Named.Field == Enclosure::PublicField && !IsExact &&
      !Kinds.isOnly(ByteKind::SecretPointer)) {
    ByName.add(ByteKind::Public);
    return ByName;
  }
  ByName.add(ByteKind::Secret);
  if (!Kinds.hasPublic() && (IsNamed || !Kinds.hasMasked()) &&
      Named.Field != Enclosure::PublicField)
    return ByName;
  return IsNamed && Named.Field == Enclosure::SecretField && !IsExact &&
                 Kinds.hasMasked()
             ? ByName
             : Kinds;
}

/// The cache takes a word of public and secret bytes apart by itself.
bool FieldRules::splitsIntoBytes(const Pointer &P, unsigned Bytes) {
  if (Bytes == 1 || P.Targets.size() != 1 || !Objects[P.Targets[0]].Map ||
      Objects[P.Targets[0]].Map->isPlain() || Places.exact(P, Bytes))
    return false;
  auto IsMixed = [&](unsigned At, unsigned Count) {
    const KindSet Kinds =
        kindsUnder(Pointers.moved(P, B.constant(At)), P.Targets[0], Count);
    return Kinds.hasPublic() && Kinds.hasMasked();
  };
  return IsMixed(0, Bytes) &&
         none_of(seq(Bytes), [&](unsigned At) { return IsMixed(At, 1); });
}

static const char *const ByName =
    "; read and write that field by its name, or copy the whole struct at once";

void FieldRules::checkRead(const Pointer &P, unsigned Bytes) {
  for (ObjectId Id : P.Targets) {
    const Object &O = Objects[Id];
    if (!O.Map || O.Map->isPlain())
      continue;
    const KindSet Kinds = kindsUnder(P, Id, Bytes);
    if (Kinds.hasPublic() && P.Within.Field == Enclosure::ContestedField)
      W.failFrom(O.Mark,
                 "this secret field of " + quoted(O.Name) +
                     " lies over a public field or a pointer of another "
                     "struct; give each struct its own memory, or an "
                     "entry of its own");
    else if (Kinds.hasPublic() && !P.Within.IsInStruct &&
             (!O.Declared || !O.Declared->innermost().isRecord() ||
              Try.Facts.Shapes.of(O.Declared->innermost()).IsPlain))
      W.failFrom(O.Mark,
                 "this reads plain bytes of " + quoted(O.Name) +
                     " where other code of the entry has a public field or a "
                     "pointer; read them through that struct, or give each its "
                     "own memory");
    else if (Kinds.has(ByteKind::SecretPointer))
      W.failFrom(O.Mark, "this may read a part of a MASK_SECRET_POINTER in " +
                             quoted(O.Name) + ByName);
    else if (Kinds.has(ByteKind::MaybeAddress))
      Try.doubt(B.Loc, "cannot tell whether this reads a pointer or a secret "
                       "from a union in " +
                           quoted(O.Name) + "; name the member that it holds");
  }
}

void FieldRules::checkWrite(const Pointer &P, ValueId Value, unsigned Bytes) {
  for (ObjectId Id : P.Targets) {
    const Object &O = Objects[Id];
    if (!O.Map || O.Map->isPlain())
      continue;
    const KindSet Kinds = kindsUnder(P, Id, Bytes);
    // Zero in every share is the null pointer.
    if (Kinds.has(ByteKind::SecretPointer) && W.F.constant(Value) != 0u)
      W.failFrom(O.Mark, "this may write a part of a MASK_SECRET_POINTER in " +
                             quoted(O.Name) + ByName);
    else if (Kinds.has(ByteKind::MaybePublic))
      Try.doubt(B.Loc,
                "cannot tell whether this write to " + quoted(O.Name) +
                    " hits a public field; write each field by its name, "
                    "declare an array of structs [static N], or declare data "
                    "that follows a struct as its flexible array");
  }
}

} // namespace maskpass
