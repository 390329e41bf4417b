//===- Fields.cpp - Where structs lie in secret memory --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Fields.h"

using namespace llvm;

namespace maskpass {

static std::string named(const SourceType &T) {
  return T.Name.empty() ? "struct" : "'" + T.Name + "'";
}

SmallVector<ObjectId, 2> Fields::secretsOf(const Pointer &P) const {
  SmallVector<ObjectId, 2> Secrets;
  if (P.Indices.empty())
    copy_if(P.Targets, std::back_inserter(Secrets),
            [&](ObjectId Id) { return Objects[Id].What == Object::Secret; });
  return Secrets;
}

/// A T starts Back bytes before At.
void Fields::place(const Pointer &At, int64_t Back, const SourceType &T,
                   const Layout &L) {
  const Pointer Start = Pointers.moved(At, B.constant(-Back));
  for (ObjectId Id : secretsOf(At)) {
    Object &O = Objects[Id];
    // The bounds are those of the field, which the struct begins before.
    Span Starts = Places.offsetsOf(At, Id, 1);
    Starts = {Starts.Min - Back,
              Starts.Max == Span::Limit ? Starts.Max : Starts.Max - Back,
              Starts.Anchor - Back, Starts.Step};
    if (W.F.constant(Start.Offset) == 0u && T.Size <= O.Size &&
        (!O.Type || O.Type->Size < T.Size))
      O.Type = &T;
    const FieldMap::Outcome Result = O.Map->place(T, L, Starts);
    if (Result == FieldMap::Grew)
      Try.restart();
    if (Result == FieldMap::Impossible)
      W.failFrom(O.Mark, "cannot tell which bytes of " + quoted(O.Name) +
                             " are the public fields of this " + named(T) +
                             "; make it a member of the declared struct, or "
                             "pass it as a parameter of its own");
  }
}

/// Through memory without shares, the target would pass for public.
void Fields::refuseUnmarked(const Pointer &P, const Layout &L, uint64_t Begin,
                            uint64_t Bytes) {
  const auto Field = find_if(L.Links, [&](const auto &Entry) {
    return Entry.first >= Begin && Entry.first < Begin + Bytes &&
           Entry.second.ToSecret;
  });
  if (Field == L.Links.end())
    return;
  for (ObjectId Id : P.Targets)
    if (const Object &O = Objects[Id]; !O.isTracked())
      W.fail(
          "'" + Field->second.Path +
          "' is a MASK_SECRET_POINTER, but lies in " +
          (O.Name.empty() ? "memory" : quoted(O.Name)) +
          ", which is not marked; add MASK_SECRET to the parameter or global");
}

void Fields::nameField(Pointer &P, const SourceType &T,
                       const SourceType::Field &F, const Layout &L) {
  const SmallVector<ObjectId, 2> Secrets = secretsOf(P);
  if (all_of(Secrets, [&](ObjectId Id) { return Objects[Id].Map->isPlain(); }))
    return;
  const bool InTail = !F.Type->Size && L.Tail;
  const Layout &Own = InTail ? *L.Tail : L;
  const uint64_t Begin = InTail ? 0 : F.Offset,
                 End = InTail ? Own.Bytes.size() : Begin + F.Type->Size;
  Enclosure::FieldKind Kind = Enclosure::AnyField;
  // An array of one, at the end, may be a flexible array in the old style.
  const bool MayRunOn = &F == &T.Fields.back() &&
                        F.Type->What == SourceType::Array &&
                        F.Type->Size <= F.Type->Element->Size;
  const bool InPublic =
      P.Within.Field == Enclosure::PublicField && T.Size <= P.Within.FieldBytes;
  if (!InPublic && !Own.has(Begin, End, ByteKind::MaybeAddress))
    Kind = T.IsMarkedFromOutside ? Kind : Enclosure::SecretField;
  else if (InPublic ||
           (!Own.has(Begin, End, ByteKind::Untyped, ByteKind::MaybePublic) &&
            (InTail || !MayRunOn)))
    Kind = Enclosure::PublicField;

  if (const std::optional<uint32_t> At = W.F.constant(P.Offset);
      At && Kind == Enclosure::SecretField)
    for (ObjectId Id : Secrets)
      if (Objects[Id]
              .Map->under(Span::only(int32_t(*At)), F.Type->Size)
              .hasPublic())
        Kind = Enclosure::ContestedField;
  P.Within.name(Kind, MayRunOn ? ~0u : F.Type->Size, !F.Offset);
}

/// In an element of a local array, the offset alone does not bound a field.
void Fields::enterLane(Pointer &P, const SourceType &T,
                       const SourceType::Field &F) {
  const bool IsArray = F.Type->What == SourceType::Array;
  const bool MayRunOn = &F == &T.Fields.back() &&
                        (!IsArray || F.Type->Size <= F.Type->Element->Size);
  if (W.F.constant(P.Offset) || !F.Type->Size || MayRunOn ||
      !(IsArray || (F.Type->isRecord() && F.Offset)) ||
      secretsOf(P).size() == P.Targets.size() || !Pointers.isTracked(P))
    return;
  const Span Starts = W.Ranges.of(P.Offset, Cache.Now.Known);
  if (Starts.Step > int64_t(F.Type->Size) && Starts.Step < Layout::Largest)
    P.Within.Repeated = {
        uint32_t(Starts.Step),
        uint32_t((Starts.Anchor % Starts.Step + Starts.Step) % Starts.Step),
        uint32_t(F.Type->Size), !F.Offset};
}

Pointer Fields::annotated(Pointer P, const Annotation &A) {
  const std::optional<uint32_t> At = W.F.constant(P.Offset);
  if (A.text() == PublicMark && At)
    // The field's own note follows, unless this file's types are missing.
    for (ObjectId Id : secretsOf(P))
      if (const Object &O = Objects[Id];
          int32_t(*At) >= 0 && !isPublic(O.Map->at(*At)))
        Try.doubt(B.Loc, "cannot tell which struct of " + quoted(O.Name) +
                             " this MASK_PUBLIC field is in, " + WithoutTypes);
  const TypeNoteText Note = Try.Facts.Found.Types->read(A);
  if (!Note.Type)
    return P;
  const SourceType &T = *Note.Type;
  Layouts &All = Try.Facts.Shapes;
  if (Note.Kind != FieldNote)
    P.Within.IsInStruct =
        !All.of(T).IsPlain || (Note.Kind == SizeNote && P.Within.IsInStruct);
  if (Note.Kind == SizeNote) {
    for (ObjectId Id : untypedAt(P))
      if (Objects[Id].Declared->What == SourceType::Void)
        doubtStruct(Id, T);
    return P;
  }
  if (Note.Kind != FieldNote) {
    P.Within.see(At, T.Size);
    for (ObjectId Id : P.Targets)
      if (Object &O = Objects[Id];
          O.What == Object::Local && O.Block && !O.Type && At == 0u)
        O.Type = &T;
    if (Note.Kind == WholeNote)
      refuseUnmarked(P, All.of(T), 0, T.Size);
    // A converted pointer may only be the end of an array.
    if (At || Note.Kind == WholeNote)
      place(P, 0, T, All.of(T));
    return P;
  }
  size_t Index = 0;
  if (Note.Rest.getAsInteger(10, Index) || Index >= T.Fields.size())
    return P;
  const SourceType::Field &F = T.Fields[Index];
  const Layout &L = T.What == SourceType::Union ? All.of(T, F) : All.of(T);
  // Nothing else shows the way back from a member to its union.
  if (T.What == SourceType::Union)
    P.Within.see(At, T.Size);
  if (!F.Type->isRecord())
    refuseUnmarked(P, L, F.Offset, F.Type->Size);
  const bool InTail = !F.Type->Size && L.Tail;
  const auto &Links = (InTail ? *L.Tail : L).Links;
  const auto Own = Links.find(InTail ? 0 : F.Offset);
  P.NamedField =
      Own != Links.end() && F.Type->innermost().What == SourceType::Pointer
          ? &Own->second
          : nullptr;
  P.Within.IsInStruct = true;
  place(P, F.Offset, T, L);
  nameField(P, T, F, L);
  enterLane(P, T, F);
  return P;
}

void Fields::refuseUntyped(ObjectId Id, const Twine &Need) {
  const Object &O = Objects[Id];
  W.failFrom(O.Mark, "cannot tell " + Need + " " + quoted(O.Name) + ", " +
                         WithoutTypes);
}

PointerId Fields::toPointerField(PointerId Id) {
  Pointer P = Pointers[Id];
  expectPointer(P);
  if (P.Within.IsInStruct || !hasLinks(P))
    return Id;
  P.Within.IsInStruct = true;
  return Pointers.intern(std::move(P))[0].Ptr;
}

void Fields::expectPointer(const Pointer &P) {
  const unsigned Bytes = DL.getPointerSize();
  for (ObjectId Id : secretsOf(P)) {
    const Object &O = Objects[Id];
    if (!O.Declared)
      return refuseUntyped(Id, "which fields are pointers in");
    const Span Starts = Places.offsetsOf(P, Id, Bytes);
    if (P.Within.Field == Enclosure::PublicField ||
        !O.Map->under(Starts, Bytes).hasMasked())
      continue;
    // The code keeps a pointer where no struct has one, as behind `void *`.
    static const SourceType Untyped;
    const FieldMap::Outcome Result =
        O.Map->place(Untyped, Try.Facts.barePointer(), Starts);
    if (Result == FieldMap::Grew)
      return Try.restart();
    W.failFrom(O.Mark, "cannot tell which bytes of " + quoted(O.Name) +
                           " hold this pointer; make it a field of a struct");
  }
}

SmallVector<ObjectId, 2> Fields::untypedAt(const Pointer &P) const {
  SmallVector<ObjectId, 2> Untyped = secretsOf(P);
  erase_if(Untyped, [&](ObjectId Id) {
    const SourceType *Declared = Objects[Id].Declared;
    return !Declared || Declared->innermost().isRecord() ||
           W.F.constant(P.Offset) != 0u;
  });
  return Untyped;
}

/// A write of all its bytes would mask the public fields, if Id did hold a T.
void Fields::doubtStruct(ObjectId Id, const SourceType &T) {
  const Object &O = Objects[Id];
  if (!Try.Facts.Shapes.of(T).HasMarks)
    return;
  Try.doubt(B.Loc,
            "cannot tell whether " + quoted(O.Name) + " holds a " + named(T) +
                ", which has public fields; declare it, or convert it here, "
                "to point to the struct that it holds" +
                (O.Declared->What == SourceType::Void
                     ? ", or declare it to point to bytes"
                     : ""),
            [Map = O.Map] { return Map->at(0) == ByteKind::Untyped; });
}

/// Bytes at P are copied to or from the object at Other.
void Fields::doubtCopy(const Pointer &P, const Pointer &Other, uint32_t Bytes) {
  const SourceType *T =
      Other.Targets.size() == 1 && W.F.constant(Other.Offset) == 0u
          ? Objects[Other.Targets[0]].Type
          : nullptr;
  for (ObjectId Id : untypedAt(P))
    if (T && T->isRecord() && T->Size == Bytes &&
        (Objects[Id].Declared->What == SourceType::Void || T->IsConvertedTo))
      doubtStruct(Id, *T);
}

bool Fields::hasFields(const Pointer &P, uint32_t Bytes) {
  return any_of(secretsOf(P), [&](ObjectId Id) {
    const FieldMap &Map = *Objects[Id].Map;
    return !Map.isPlain() && Bytes <= Layout::Largest &&
           P.Within.Field != Enclosure::SecretField &&
           Map.under(Places.offsetsOf(P, Id, Bytes), Bytes).hasPublic();
  });
}

void Fields::checkWhole(const Pointer &To, const Pointer *From, uint32_t Bytes,
                        unsigned Align) {
  // Only what is aligned for a pointer can have one as a field.
  for (ObjectId Id : secretsOf(To))
    if (const Object &O = Objects[Id];
        !O.Declared && O.Size == Object::Unbounded &&
        std::min(Align, Bytes) >= DL.getPointerSize())
      return refuseUntyped(Id, "whether this overwrites a pointer in");
  if (!From)
    return;
  doubtCopy(To, *From, Bytes);
  doubtCopy(*From, To, Bytes);
}

void Fields::describe(ObjectId Id, Parameter &Described,
                      SmallVectorImpl<ObjectId> &Targets,
                      unsigned FirstTarget) {
  const Object &O = Objects[Id];
  for (const auto &[Secret, Target] : Bound)
    if (Secret == Id) {
      Described.Read |= Objects[Target].Read;
      Described.Written |= Objects[Target].Written;
    }
  uint64_t End = O.Map->knownEnd();
  if (const uint32_t Period = O.Map->endlessPeriod()) {
    End += alignTo(std::max<uint64_t>(Described.Bytes, End) - End, Period) +
           Period;
    Described.Repeated = {uint32_t(End - Period), uint32_t(End)};
  }
  std::vector<ByteRange> &Ranges = Described.PublicFields;
  for (uint32_t At = 0; At < End; ++At) {
    if (!isPublic(O.Map->at(At)))
      continue;
    if (Ranges.empty() || Ranges.back().End != At)
      Ranges.push_back({At, At});
    ++Ranges.back().End;
    const Link *Field = O.Map->linkAt(At);
    if (!Field)
      continue;
    Described.Pointers.push_back({At, Field->Path, std::nullopt});
    if (!Field->ToSecret)
      continue;
    const ObjectId Target = TargetOf.lookup(Field->ToSecret);
    if (!is_contained(Targets, Target))
      Targets.push_back(Target);
    Described.Pointers.back().Target =
        FirstTarget + (find(Targets, Target) - Targets.begin());
  }
}

} // namespace maskpass
