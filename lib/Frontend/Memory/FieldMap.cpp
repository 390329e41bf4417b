//===- FieldMap.cpp - The public bytes of one secret object ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "FieldMap.h"

using namespace llvm;

namespace maskpass {

FieldMap::FieldMap(const SourceType *T, uint64_t SureBytes, bool IsWhole,
                   Layouts &All) {
  if (!T || !T->innermost().isRecord())
    return;
  const SourceType &Element = T->innermost();
  const Layout &L = All.of(Element);
  Types.insert(&Element);
  SureBytes = std::max({SureBytes, T->Size, Element.Size});
  if (L.IsOpenEnded || !Element.Size ||
      (IsWhole && SureBytes == Element.Size)) {
    placeAt(L, 0);
    return;
  }
  Pattern = &L;
  Period = Element.Size;
  CertainEnd = SureBytes;
  IsPlain = L.IsPlain;
}

ByteKind FieldMap::at(uint64_t Offset) const {
  if (Offset < Bytes.size() && Bytes[Offset] != ByteKind::Untyped)
    return Bytes[Offset];
  if (!Pattern || Offset < PatternStart)
    return ByteKind::Untyped;
  const uint64_t Within = (Offset - PatternStart) % Period;
  const ByteKind Kind = Within < Pattern->Bytes.size() ? Pattern->Bytes[Within]
                                                       : ByteKind::Untyped;
  if (Offset < CertainEnd)
    return Kind;
  return Kind >= ByteKind::MaybePublic ? ByteKind::MaybePublic
                                       : ByteKind::Untyped;
}

const Link *FieldMap::linkAt(uint64_t Offset) const {
  if (!isPublic(at(Offset)))
    return nullptr;
  if (const auto Found = Links.find(Offset); Found != Links.end())
    return Found->second;
  if (!Pattern || Offset < PatternStart)
    return nullptr;
  const auto Found = Pattern->Links.find((Offset - PatternStart) % Period);
  return Found == Pattern->Links.end() ? nullptr : &Found->second;
}

uint64_t FieldMap::knownEnd() const {
  if (IsPlain)
    return 0;
  if (!endlessPeriod())
    return std::max<uint64_t>(Bytes.size(), CertainEnd);
  return PatternStart +
         alignTo(std::max<uint64_t>(Bytes.size(), PatternStart) - PatternStart,
                 Period);
}

KindSet FieldMap::under(const Span &Starts, unsigned Count) const {
  KindSet Kinds;
  if (Starts.Max < 0)
    Kinds.add(ByteKind::Untyped);
  const Span Ahead = Starts.within(0, Span::Limit);
  const int64_t Step = std::max<int64_t>(Ahead.Step, 1);
  // After one period of steps beyond what is known, nothing is new.
  const int64_t Last =
      std::min(Ahead.Max, std::max<int64_t>(Ahead.first(), knownEnd()) +
                              Step * (IsPlain ? 1 : Period + 1));
  for (int64_t Start = Ahead.first(); Start <= Last; Start += Step)
    for (unsigned I = 0; I < Count; ++I)
      Kinds.add(at(Start + I));
  return Kinds;
}

FieldMap::Outcome FieldMap::placeAt(const Layout &L, int64_t Start) {
  const int64_t End = Start + int64_t(L.Bytes.size());
  if (End <= 0 || !Placed.insert({&L, Start}).second)
    return Same;
  if (L.IsTooLarge || End > Layout::Largest)
    return L.IsPlain ? Same : Impossible;
  if (int64_t(Bytes.size()) < End)
    Bytes.resize(End, ByteKind::Untyped);
  Outcome Result = Same;
  for (int64_t Offset = std::max<int64_t>(Start, 0); Offset < End; ++Offset) {
    const ByteKind Old = at(Offset), New = L.Bytes[Offset - Start];
    if (isPublic(Old) && isPublic(New) &&
        (Old == ByteKind::SecretPointer) != (New == ByteKind::SecretPointer) &&
        New != ByteKind::Address)
      return Impossible;
    // A mark wins over its absence, and any knowledge over a doubt.
    const bool Wins = isPublic(New)             ? New > Old
                      : New == ByteKind::Secret ? !isPublic(Old)
                                                : Old == ByteKind::Untyped;
    if (!Wins)
      continue;
    Bytes[Offset] = New;
    if (std::max(Old, New) > ByteKind::Secret)
      Result = Grew;
    if (const auto Field = L.Links.find(Offset - Start); Field != L.Links.end())
      Links[Offset] = &Field->second;
  }
  IsPlain &= L.IsPlain;
  if (!L.Tail || Start + L.TailStart < 0)
    return Result;
  // The struct's own padding may lie over the first elements.
  Bytes.resize(std::min<uint64_t>(Bytes.size(), Start + L.TailStart));
  return std::max(Result,
                  repeat(*L.Tail, Start + L.TailStart, L.Tail->Bytes.size()));
}

FieldMap::Outcome FieldMap::repeat(const Layout &L, uint64_t Start,
                                   uint32_t Every) {
  if (endlessPeriod())
    return Pattern == &L && Start >= PatternStart && Every % Period == 0 &&
                   (Start - PatternStart) % Period == 0
               ? Same
               : Impossible;
  // What the old pattern made certain stays.
  if (const uint64_t End = CertainEnd; Pattern && !Pattern->IsPlain) {
    if (End > Layout::Largest)
      return Impossible;
    Bytes.resize(std::max<uint64_t>(Bytes.size(), End), ByteKind::Untyped);
    for (uint64_t At = PatternStart; At < End; ++At) {
      Bytes[At] = at(At);
      if (const Link *Field = linkAt(At))
        Links[At] = Field;
    }
  }
  for (uint64_t At = Start; At < Bytes.size(); At += Every)
    if (placeAt(L, At) == Impossible)
      return Impossible;
  Pattern = &L;
  PatternStart = Start;
  Period = Every;
  CertainEnd = Endless;
  IsPlain = false;
  return Grew;
}

bool FieldMap::isPartOfAnother(const SourceType &T) const {
  return any_of(Types, [&](const SourceType *Outer) {
    return Outer != &T && Outer->holds(T);
  });
}

FieldMap::Outcome FieldMap::place(const SourceType &T, const Layout &L,
                                  const Span &Starts) {
  const bool IsPart = isPartOfAnother(T);
  Types.insert(&T);
  if (!Starts.Step)
    return placeAt(L, Starts.Min);
  const Span Ahead = Starts.within(0, Span::Limit);
  const int64_t First = Ahead.first(), Size = L.Bytes.size();
  if (L.IsPlain || First > Ahead.Max)
    return Same;
  const bool IsBounded = Ahead.Max < Layout::Largest;
  if (Pattern == &L && Ahead.Step % Period == 0 &&
      (First - int64_t(PatternStart)) % Period == 0) {
    const uint64_t End = IsBounded ? alignTo(Ahead.Max + 1, Period) : Endless;
    return std::exchange(CertainEnd, std::max(CertainEnd, End)) < End ? Grew
                                                                      : Same;
  }
  // A span holds more offsets than the code may use, so it teaches nothing
  // about a struct that a larger one has placed. A union's member is not there
  // yet.
  if (IsPart && T.What != SourceType::Union)
    return Same;
  if (Ahead.Step < Size || Ahead.Step > Layout::Largest)
    return IsPart ? Same : Impossible;
  if (!IsBounded)
    return repeat(L, First, Ahead.Step);
  Outcome Result = Same;
  for (int64_t Start = First; Start <= Ahead.Max; Start += Ahead.Step)
    Result = std::max(Result, placeAt(L, Start));
  return Result;
}

} // namespace maskpass
