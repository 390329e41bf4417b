//===- Loans.cpp - The caller's memory behind a window --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Loans.h"

using namespace llvm;

namespace maskpass {

static bool intersect(ByteRange A, ByteRange C) {
  return A.Begin < C.End && C.Begin < A.End;
}

static Span shifted(Span S, int64_t By) {
  return {S.Min + By, S.Max == Span::Limit ? S.Max : S.Max + By, S.Anchor + By,
          S.Step};
}

static KindSet kindsIn(const FieldMap &Map, ByteRange Bytes) {
  if (Bytes.Begin >= Bytes.End)
    return {};
  return Map.under({Bytes.Begin, std::min<int64_t>(Bytes.End - 1, Span::Limit),
                    Bytes.Begin, 1},
                   1);
}

/// As for a store: where a pointer field leads to secret bytes, those are no
/// public field of any other object.
static ByteCache::Spared sparedBy(const Object &Written, ByteRange Bytes) {
  if (!Written.IsFloating)
    return ByteCache::Spared::None;
  if (!kindsIn(*Written.Map, Bytes).hasPublic())
    return ByteCache::Spared::All;
  return Written.Map->hasLinks() ? ByteCache::Spared::None
                                 : ByteCache::Spared::Pointers;
}

ByteRange placed(const Reach &R, const Span &Starts, ByteRange Field) {
  int64_t Begin = R.How >= Reach::EitherWay ? 0 : Starts.Min + R.Bytes.Begin;
  int64_t End = Starts.Max + R.Bytes.End;
  if (End >= Span::Limit / 2)
    End = Object::Unbounded;
  // An access at a run-time offset keeps within its field.
  if (R.How != Reach::Outside && (R.How != Reach::Exact || Starts.Step)) {
    Begin = std::max<int64_t>(Begin, Field.Begin);
    End = std::min<int64_t>(End, Field.End);
  }
  Begin = std::max<int64_t>(Begin, 0);
  return {uint32_t(Begin), uint32_t(std::max(Begin, End))};
}

void AccessObserver::lent(const Workbench &On, const Pointer &At, uint32_t,
                          const Reach &R, uint32_t SureBytes) {
  if (R.How == Reach::Exact && R.Bytes.End <= SureBytes)
    access(On, On.Pointers.moved(At, On.B.constant(R.Bytes.Begin)),
           R.Bytes.End - R.Bytes.Begin, R.Writes);
}

Loan::Loan(Memory &Mem, Pointer Given, const WindowUse &Use)
    : Workbench(Mem.Bench), Mem(Mem), At(std::move(Given)), Use(Use) {
  for (ObjectId Id : At.Targets) {
    const Span Starts = Mem.Places.offsetsOf(At, Id, 0);
    for (const Reach &R : Use.Touched) {
      ByteRange Bytes = placed(R, Starts, At.Within.Sure);
      Bytes.End = std::min(Bytes.End, Objects[Id].Size);
      Bytes.Begin = std::min(Bytes.Begin, Bytes.End);
      Parts.push_back({Id, &R, Starts, Bytes});
    }
  }
}

bool Loan::isFloating() const {
  return any_of(At.Targets,
                [&](ObjectId Id) { return Objects[Id].IsFloating; });
}

bool Loan::hasSecret(const Part &P) const {
  if (const FieldMap *Map = Objects[P.Id].Map)
    return kindsIn(*Map, P.Bytes).hasMasked();
  const Contents &C = Cache.contents(P.Id);
  return any_of(seq(P.Bytes.Begin, P.Bytes.End),
                [&](uint32_t Byte) { return C.at(Byte).Secret; });
}

bool Loan::meetsSecret() const {
  return any_of(Parts, [&](const Part &P) { return hasSecret(P); });
}

bool Loan::givesSecret() const {
  return any_of(Parts,
                [&](const Part &P) { return !P.Of->Writes && hasSecret(P); });
}

/// The helper would take it for a pointer to public memory.
bool Loan::holdsTrackedPointer(const Part &P) const {
  const std::vector<Cell> &Bytes = Cache.contents(P.Id).Bytes;
  for (size_t Byte = P.Bytes.Begin;
       Byte < std::min<size_t>(P.Bytes.End, Bytes.size()); ++Byte)
    if (const PointerId Held = Bytes[Byte].Holder.Ptr;
        Held && Pointers.isTracked(Pointers[Held]))
      return true;
  return false;
}

/// An observer of the entry's buffers is told only of accesses that are sure to
/// happen, and needs to hear of none that keep within the declared size. That
/// of a window takes any.
bool Loan::canBeWatched(const Part &P) const {
  const Object &O = Objects[P.Id];
  return !Try.Observer || O.What != Object::Secret ||
         Try.Windows.contains(O.Key) ||
         (P.Of->How == Reach::Exact && P.Of->Bytes.End <= Use.SureBytes) ||
         (P.Bytes.End <= O.Dereferenceable && P.Of->How < Reach::EitherWay &&
          P.Starts.Min >= 0);
}

ByteRange Loan::wordsOf(const Part &P) const {
  const bool IsAligned = Cache.contents(P.Id).Align >= 4;
  const uint64_t End =
      IsAligned ? alignTo(P.Bytes.End, 4) : uint64_t(P.Bytes.End) + 3;
  return {P.Bytes.Begin -
              (IsAligned ? P.Bytes.Begin % 4 : std::min(P.Bytes.Begin, 3u)),
          uint32_t(std::min<uint64_t>(End, Object::Unbounded))};
}

/// The back end takes the whole of a word of public memory for public, so the
/// neighbours of the bytes count too.
bool Loan::fitsPublicWindow() const {
  constexpr unsigned MostCleared = 64;
  if (Use.Escapes)
    return false;
  return all_of(Parts, [&](const Part &P) {
    const Object &O = Objects[P.Id];
    const ByteRange Words = wordsOf(P);
    if (holdsTrackedPointer(P) || !canBeWatched(P) || Words.End > O.Size)
      return false;
    if (O.Map) {
      const KindSet Kinds = kindsIn(*O.Map, Words);
      return !Kinds.hasMasked() && !Kinds.has(ByteKind::SecretPointer);
    }
    unsigned Undefined = 0;
    for (uint32_t Byte = Words.Begin; Byte < Words.End; ++Byte) {
      const Cell &C = Cache.contents(P.Id).at(Byte);
      if (C.Secret)
        return false;
      Undefined += C.Where == Cell::Undefined;
    }
    return Undefined <= MostCleared;
  });
}

/// Public fields must be so on both sides, except that the helper may read one
/// as a secret: its other shares are zero.
bool Loan::fitsFields(const Part &P) const {
  const FieldMap &Own = *Objects[P.Id].Map;
  auto PassesForSecret = [&](KindSet Kinds) {
    return P.Of->Writes ? !Kinds.hasPublic() && !Kinds.hasDoubt()
                        : !Kinds.has(ByteKind::SecretPointer) &&
                              !Kinds.has(ByteKind::MaybeAddress);
  };
  const ByteRange Range = P.Of->Bytes;
  const bool IsExact = P.Of->How == Reach::Exact;
  if (!kindsIn(*Use.Map, Range).hasPublic())
    return PassesForSecret(IsExact ? Own.under(shifted(P.Starts, Range.Begin),
                                               Range.End - Range.Begin)
                                   : kindsIn(Own, P.Bytes));
  if (P.Of->How >= Reach::EitherWay || Range.End > Layout::Largest)
    return false;
  return all_of(seq(Range.Begin, Range.End), [&](uint32_t Byte) {
    const KindSet Kinds = Own.under(shifted(P.Starts, Byte), 1);
    const ByteKind Taken = Use.Map->at(Byte);
    if (Taken == ByteKind::SecretPointer)
      return Kinds.isOnly(Taken);
    return isPublic(Taken)
               ? !Kinds.hasMasked() && !Kinds.has(ByteKind::SecretPointer)
               : PassesForSecret(Kinds);
  });
}

bool Loan::isPublicInWindow(const Part &P, uint32_t Byte) const {
  return !P.Starts.Step && Byte >= P.Starts.Min &&
         isPublic(Use.Map->at(Byte - P.Starts.Min));
}

bool Loan::fitsLocal(const Part &P) const {
  if (!kindsIn(*Use.Map, P.Of->Bytes).hasPublic())
    return true;
  const Contents &C = Cache.contents(P.Id);
  return !P.Starts.Step &&
         none_of(seq(P.Bytes.Begin, P.Bytes.End), [&](uint32_t Byte) {
           return isPublicInWindow(P, Byte) && C.at(Byte).Secret;
         });
}

bool Loan::fitsSecretWindow() const {
  return all_of(Parts, [&](const Part &P) {
    return !holdsTrackedPointer(P) && canBeWatched(P) &&
           (Objects[P.Id].Map ? fitsFields(P) : fitsLocal(P));
  });
}

ArgumentShape::Overlap Loan::overlapWith(const Loan &Other) const {
  bool Meet = false;
  for (const Part &P : Parts)
    for (const Part &Q : Other.Parts) {
      if ((!P.Of->Writes && !Q.Of->Writes) ||
          (P.Id != Q.Id && !Objects.mayAlias(P.Id, Q.Id)))
        continue;
      // Two pointers into what a pointer field leads to have no common start.
      if ((Objects[P.Id].IsFloating || Objects[Q.Id].IsFloating) &&
          (P.Id != Q.Id || At.Base != Other.At.Base))
        return ArgumentShape::Anywhere;
      Meet |= intersect(P.Bytes, Q.Bytes);
    }
  return !Meet                          ? ArgumentShape::Apart
         : At.Offset == Other.At.Offset ? ArgumentShape::EqualOrApart
                                        : ArgumentShape::Anywhere;
}

/// Enters the accesses in the object's own account, and tells the observer.
void Loan::account(const Part &P) {
  Object &O = Objects[P.Id];
  const Reach &R = *P.Of;
  (R.Writes ? O.Written : O.Read) = true;
  O.Reach = std::max(O.Reach, P.Bytes.End);
  if (R.How != Reach::Exact || P.Starts.Step || At.Targets.size() > 1)
    addRange(O.Arrays, P.Bytes);
  else if (!O.IsFloating && P.Bytes.Begin < P.Bytes.End)
    Mem.Places.noteExact(P.Id, P.Bytes.Begin, P.Bytes.End - P.Bytes.Begin, {});
  if (Try.Observer)
    Try.Observer->lent(*this, At, P.Id, R, Use.SureBytes);
}

void Loan::lend(bool AsSecret) {
  for (ObjectId Id : At.Targets) {
    Objects[Id].NeedsShares = true;
    Objects[Id].ShowsAddress |= Use.Escapes;
    Objects.alias(Id, At.Targets[0]);
    // A test of a pointer field for null is no access that is recorded.
    if (AsSecret && !Use.Map->isPlain())
      Cache.flush(Id);
  }
  for (const Part &P : Parts) {
    account(P);
    const ByteRange Needed = AsSecret ? P.Bytes : wordsOf(P);
    if (!AsSecret && !Objects[P.Id].Map)
      for (uint32_t Byte = Needed.Begin; Byte < Needed.End; ++Byte)
        if (Cache.contents(P.Id).at(Byte).Where == Cell::Undefined)
          Cache.write(P.Id, Byte, 1, {W.Zero});
    Cache.flush(P.Id, Needed.Begin, Needed.End);
    Cache.settleAliases(P.Id, Needed.Begin, Needed.End, false);
  }
}

void Loan::takeBack(bool AsSecret, LocId Mark) {
  for (const Part &P : Parts) {
    if (!P.Of->Writes)
      continue;
    Cache.settleAliases(P.Id, P.Bytes.Begin, P.Bytes.End, true,
                        sparedBy(Objects[P.Id], P.Bytes));
    Cache.forget(P.Id, P.Bytes.Begin, P.Bytes.End);
    if (Objects[P.Id].Map)
      continue;
    Contents &C = Cache.change(P.Id);
    C.cover(P.Bytes.End);
    if (AsSecret && !C.Mark)
      C.Mark = Mark;
    for (uint32_t Byte = P.Bytes.Begin; Byte < P.Bytes.End; ++Byte) {
      C.Bytes[Byte].Where = Cell::InMemory;
      C.Bytes[Byte].Secret |= AsSecret && !isPublicInWindow(P, Byte);
    }
  }
}

} // namespace maskpass
