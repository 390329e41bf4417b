//===- Scans.cpp - Memory at a secret index -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A read is a tree of choices, one level for each bit of the index. That
/// takes an AND less than the table has words, and all tables at one index use
/// the same masks:
///
///   t[i & 3]   -->   i1 ? (i0 ? t[3] : t[2]) : (i0 ? t[1] : t[0])
///
/// A long table is a loop over small trees. The upper bits of the index become
/// a word with one bit set, which says in which pass the result counts. A store
/// goes over the entries in the same way, and keeps each but one.
#include "Scans.h"
#include "Memory/SecretOffsets.h"

#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace maskpass {
namespace {

constexpr int64_t MostEntries = 1024;

ValueId bitOf(Builder &B, ValueId V, unsigned Bit) {
  return B.mask(B.lshr(V, Bit), 1);
}

/// Value << Unit * (the low Bits of By).
ValueId shiftedBy(Builder &B, ValueId Value, ValueId By, unsigned Bits,
                  unsigned Unit) {
  for (unsigned Bit = 0; Bit < Bits; ++Bit)
    Value = B.make(Op::Select,
                   {bitOf(B, By, Bit), B.shl(Value, Unit << Bit), Value});
  return Value;
}

} // namespace

Scans::Decoder::Decoder(Builder &B, ValueId Secret, int64_t Count) : B(B) {
  for (unsigned Low = 0, All = Log2_64_Ceil(Count); Low < All; Low += 5) {
    const unsigned Bits = std::min(All - Low, 5u);
    Digits.emplace_back(
        maskTrailingOnes<uint32_t>(Bits),
        shiftedBy(B, B.constant(1), B.lshr(Secret, Low), Bits, 1));
  }
}

ValueId Scans::Decoder::is(ValueId Number) const {
  ValueId Same = B.constant(1);
  for (auto [Mask, OneHot] : Digits) {
    Same = B.bitAnd(
        Same, B.mask(B.make(Op::LShr, {OneHot, B.mask(Number, Mask)}), 1));
    Number = B.lshr(Number, 5);
  }
  return Same;
}

int64_t Scans::mostWrittenOut() const { return W.P.Machine.ForSize ? 8 : 32; }

/// Drops the entries that lie outside the table. False if its end is in doubt.
bool Scans::keepInBounds(Entries &E) {
  if (!E.Start.Indices.empty())
    return true;
  const Span Starts = W.Ranges.of(E.Start.Offset, Cache.Now.Known);
  auto LastBefore = [&](int64_t End) {
    return divideFloorSigned(End - E.Bytes - Starts.Min, E.Scale);
  };
  const ByteRange Field = E.Start.Within.Sure;
  int64_t Smallest = Object::Unbounded, Largest = 0;
  for (ObjectId Id : E.Start.Targets) {
    const int64_t End = std::min(Objects[Id].Size, Field.End);
    Smallest = std::min(Smallest, End);
    Largest = std::max(Largest, End);
  }
  if (Largest != Object::Unbounded) {
    E.First =
        std::max(E.First, divideCeilSigned(Field.Begin - Starts.Max, E.Scale));
    E.Last = std::min(E.Last, LastBefore(Largest));
  }
  if (Smallest != Largest)
    return E.First >= 0 && Starts.Max + E.Last * E.Scale + E.Bytes <= Smallest;

  // [static N] gives a least size, and [static 1] only rules out null. It is
  // the size if the index has no more bits than that needs.
  constexpr uint32_t LargestScalar = 8;
  const uint32_t Promised = Objects[E.Start.Targets[0]].Dereferenceable;
  if (Largest != Object::Unbounded || Promised <= LargestScalar ||
      Starts.Step || E.Last <= LastBefore(Promised))
    return true;
  const int64_t Reach = std::exchange(E.Last, LastBefore(Promised));
  return E.Start.Targets.size() == 1 &&
         Reach < int64_t(NextPowerOf2(std::max<int64_t>(E.Last, 0)));
}

std::optional<Scans::Entries> Scans::entriesOf(const Pointer &P,
                                               unsigned Bytes) {
  const SmallVector<Pointer::Term> Terms = withOneUnbounded(B, P.Indices);
  const auto [Index, Scale, Count] = Terms[0];
  Span Numbers = W.Ranges.of(Index, Cache.Now.Known);
  if (Count)
    Numbers = Numbers.within(0, Count - 1);
  // Low bits that never change belong to the start.
  const unsigned Fixed =
      Numbers.Step ? std::min(countr_zero(uint64_t(Numbers.Step)), 12) : 0;
  const int64_t Low = Numbers.first() & ((1 << Fixed) - 1);
  Entries E = {Pointers.moved(P, B.constant(Low * Scale)),
               B.ashr(Index, Fixed),
               int64_t(Scale) << Fixed,
               Numbers.first() >> Fixed,
               (Numbers.Max - Low) >> Fixed,
               Bytes};
  E.Start.Indices.assign(Terms.begin() + 1, Terms.end());

  // A position that lacks its mark would be right, but needlessly slow.
  if (!W.Advise(Index, true).empty())
    W.failOn(Index, "secret index that would touch every entry, which "
                    "mask_refresh(index) allows");
  else if (P.Targets.empty())
    E.Last = E.First - 1;
  else if (!keepInBounds(E) || E.count() > MostEntries)
    W.failOn(Index, "secret index that may reach past its table, or over more "
                    "than " +
                        Twine(MostEntries) +
                        " entries; mask the index, or split the table");
  if (E.count() < 1)
    W.failOn(Index, "this secret index is outside its table, or into a null "
                    "pointer; keep it in bounds");
  if (Try.stopped())
    return std::nullopt;
  joinLanes(E);
  return E;
}

/// An AND costs the same for a word as for a byte.
void Scans::joinLanes(Entries &E) {
  if (E.Bytes > 2 || E.Scale != E.Bytes || !E.Start.Indices.empty())
    return;
  const int64_t Lanes = 4 / E.Bytes;
  if (E.First % Lanes || E.count() % Lanes)
    return;
  // A word that sticks out of the table would take good entries with it.
  if (!W.F.constant(E.Start.Offset))
    for (int64_t Number : {E.First, E.Last})
      if (Addresses.mayOverrun(
              Pointers.moved(E.Start, B.constant(Number * E.Scale)), E.Bytes))
        return;
  E.LaneBytes = std::exchange(E.Bytes, 4);
  E.Lane = std::exchange(E.Index, B.ashr(E.Index, Log2_64(Lanes)));
  E.Scale = 4;
  E.Last = (E.Last + 1) / Lanes - 1;
  E.First /= Lanes;
}

PointerId Scans::entry(const Entries &E, ValueId Number) {
  const Pointer At =
      Pointers.moved(E.Start, B.withConstant(Op::Mul, Number, E.Scale));
  return Pointers.intern(At)[0].Ptr;
}

/// Chooses among the entries From + First to From + Last. From has no bit that
/// tells them apart.
Datum Scans::pick(const Entries &E, ValueId From, int64_t First, int64_t Last,
                  Manner How) {
  if (First == Last)
    return Addresses.load(entry(E, B.withConstant(Op::Add, From, First)),
                          E.Bytes, How);
  const unsigned Bit = Log2_32(First ^ Last);
  const int64_t Middle = Last & -(int64_t(1) << Bit);
  const Datum Lower = pick(E, From, First, Middle - 1, How),
              Upper = pick(E, From, Middle, Last, How);
  // A negative number has its top bit set, and comes first.
  const ValueId Test = bitOf(B, E.Index, Bit);
  return Bit == 31 ? Pointers.choose(Test, Lower, Upper)
                   : Pointers.choose(Test, Upper, Lower);
}

Datum Scans::pickInLoop(const Entries &E, int64_t Group, Manner How) {
  const unsigned Shift = Log2_64(Group);
  const Decoder Upper(B, B.ashr(E.Index, Shift),
                      (E.Last >> Shift) - (E.First >> Shift) + 1);
  auto Add = [&](Datum Sum, ValueId Number, int64_t First, int64_t Last) {
    const Datum Picked = pick(E, B.shl(Number, Shift), First, Last, How);
    const ValueId Counts = Upper.is(Number);
    for (auto [Total, Part] : zip_equal(Sum, Picked))
      Total.V = B.bitXor(Total.V, Pointers.choose(Counts, Part, {W.Zero}).V);
    return Sum;
  };
  Datum Sum(divideCeil(E.Bytes, 4), {W.Zero});
  const int64_t Head = E.First & (Group - 1), Tail = (E.Last + 1) & (Group - 1);
  if (Head)
    Sum = Add(Sum, B.constant(E.First >> Shift), Head, Group - 1);
  if (Tail)
    Sum = Add(Sum, B.constant(E.Last >> Shift), 0, Tail - 1);
  return Branches.repeat((E.First + Group - 1) >> Shift, (E.Last + 1) >> Shift,
                         Sum, [&](ValueId Number, const Datum &SoFar) {
                           return Add(SoFar, Number, 0, Group - 1);
                         });
}

void Scans::remark(const Entries &E, const char *Verb, int64_t Products) {
  const std::string &Name = Objects[E.Start.Targets[0]].Name;
  W.remark(formatv(
      "a secret index {0} all {1} entries of {2}, which takes about {3} ANDs",
      Verb, E.count() * (E.LaneBytes ? 4 / E.LaneBytes : 1),
      Name.empty() || E.Start.Targets.size() > 1 ? "a table" : quoted(Name),
      Products));
}

Datum Scans::load(const Pointer &P, unsigned Bytes, Manner How) {
  if (std::optional<Datum> Computed =
          TableLookups(*this, Mem.Constants).lookUpAll(P, Bytes))
    return std::move(*Computed);
  if (How.Volatile && !Pointers.isTracked(P))
    W.failOn(P.Indices[0].Index, "secret index into volatile memory; copy the "
                                 "table into a local first");
  const std::optional<Entries> E = entriesOf(P, Bytes);
  const int64_t Words = divideCeil(Bytes, 4);
  if (!E)
    return Datum(Words, {W.Zero});
  const SaveAndRestore Blind(Branches.MayOverrun, true);
  const unsigned LaneBits = E->LaneBytes ? Log2_32(4 / E->LaneBytes) : 0;
  remark(*E, "reads", E->words() - Words + LaneBits);
  const int64_t Group =
      bit_floor(uint64_t(std::max<int64_t>(mostWrittenOut() / 4 / Words, 1)));
  Datum Value = E->words() <= mostWrittenOut() || E->count() == 1
                    ? pick(*E, W.Zero, E->First, E->Last, How)
                    : pickInLoop(*E, Group, How);
  for (unsigned Bit = LaneBits; Bit--;) {
    const unsigned Half = 8 * E->LaneBytes << Bit;
    const ValueId Both = Pointers.numberIn(Value[0]);
    Value[0] = {
        B.make(Op::Select, {bitOf(B, E->Lane, Bit), B.lshr(Both, Half),
                            B.mask(Both, maskTrailingOnes<uint32_t>(Half))})};
  }
  return Value;
}

void Scans::store(const Pointer &P, const Datum &Value, unsigned Bytes,
                  Manner How) {
  if (!Pointers.isTracked(P) || Pointers.isMixed(P))
    W.failOn(P.Indices[0].Index,
             "store at an address that depends on a secret, in memory that is "
             "not marked; add MASK_SECRET to the parameter or global");
  const std::optional<Entries> E = entriesOf(P, Bytes);
  if (!E)
    return;
  const SaveAndRestore Blind(Branches.MayOverrun, true);
  remark(*E, "rewrites", E->words() * (E->LaneBytes ? 2 : 1));

  // The value in every lane, and the mask of the lane that takes it.
  ValueId Spread = NoValue, Lane = NoValue;
  if (E->LaneBytes) {
    const uint32_t Mask = maskTrailingOnes<uint32_t>(8 * Bytes);
    Spread = B.mask(Pointers.numberIn(Value[0]), Mask);
    for (unsigned Bits = 8 * Bytes; Bits < 32; Bits *= 2)
      Spread = B.bitXor(Spread, B.shl(Spread, Bits));
    Lane =
        shiftedBy(B, B.constant(Mask), E->Lane, Log2_32(4 / Bytes), 8 * Bytes);
  }
  const Decoder Index(B, E->Index, E->count());
  auto Rewrite = [&](ValueId Number, const Datum &) {
    const PointerId At = entry(*E, Number);
    Datum New = Value;
    if (E->LaneBytes) {
      const ValueId Old = Pointers.numberIn(Addresses.load(At, 4, How)[0]);
      New = {{B.bitXor(Old, B.bitAnd(B.bitXor(Old, Spread), Lane))}};
    }
    const Forks::Condition Picked(Branches);
    Branches.require(Index.is(Number));
    Addresses.store(At, New, E->Bytes, How);
    return Datum();
  };
  if (E->words() > mostWrittenOut() && E->count() > 1)
    Branches.repeat(E->First, E->Last + 1, {}, Rewrite);
  else
    for (int64_t Number = E->First; Number <= E->Last; ++Number)
      Rewrite(B.constant(Number), {});
}

} // namespace maskpass
