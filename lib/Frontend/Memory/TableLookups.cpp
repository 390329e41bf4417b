//===- TableLookups.cpp - Constant tables at secret indices ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The load is tabulated over the bits that the secret indices are made
/// of, so that rows, struct fields and index offsets all come to one Lookup.
///
/// A read is in bounds, so only the low bits of an index matter, whatever its
/// sign. For `*(T + k - 1)` on 16 bytes, the four low bits of k give the
/// address modulo 16, and that is the address: k = 16 has 0000, -1 is 15.
///
/// A table that is filled at run time has two contents. Both are looked up, and
/// a bit of the table itself says which counts. The first is mostly all zero.

#include "TableLookups.h"
#include "Memory/SecretOffsets.h"
#include "Memory/Transfers.h"

#include "llvm/IR/GlobalVariable.h"

using namespace llvm;

namespace maskpass {

ValueId TableLookups::compute(Table T, ArrayRef<BitSource> Inputs) {
  if (all_equal(T.Entries))
    return B.constant(T.Entries[0]);
  BitSources Index;
  copy(Inputs, Index.begin());
  return B.make(Op::Lookup, {B.asSecret(B.assemble(Index))},
                Try.tableOf(std::move(T)));
}

ValueId TableLookups::isFilled(ObjectId Id, const Filling &Contents) {
  const auto &[Before, After] = Contents;
  const size_t At =
      std::mismatch(Before.begin(), Before.end(), After.begin()).first -
      Before.begin();
  if (At == Before.size())
    return B.constant(1);
  const unsigned Bit = countr_zero(unsigned(Before[At] ^ After[At]));
  const ValueId Byte =
      emitLoad(W, B.withConstant(Op::Add, Pointers.to(Id).Base, At), NoValue,
               accessTo(Id, 1, 1));
  return B.withConstant(Op::Xor, B.mask(B.lshr(Byte, Bit), 1),
                        Before[At] >> Bit & 1);
}

/// Only the last of Terms may have no Count.
std::optional<ValueId> TableLookups::lookUpIn(ArrayRef<Pointer::Term> Terms,
                                              ObjectId Id, int64_t Offset,
                                              unsigned Bytes) {
  const Object &O = Objects[Id];
  if (O.Size == Object::Unbounded)
    return std::nullopt;

  SmallVector<BitSource> Inputs;
  SmallVector<SmallVector<BitSource>> Indices;
  for (const Pointer::Term &T : Terms) {
    const uint32_t Rows =
        T.Count ? T.Count : divideCeil(std::max(O.Size, 1u), T.Scale);
    const BitSources Bits = B.sources(T.Index);
    Indices.emplace_back(Bits.begin(), Bits.begin() + Log2_32_Ceil(Rows));
    for (BitSource Bit : Indices.back())
      if (!Bit.isConstant() && !is_contained(Inputs, Bit))
        Inputs.push_back(Bit);
  }
  constexpr unsigned MostBits = 8;
  if (Inputs.size() > MostBits)
    return std::nullopt;

  const auto *Data = dyn_cast_or_null<GlobalVariable>(O.Global);
  const Filling *Filled =
      Data && O.What == Object::Public ? Try.Facts.fillingOf(*Data) : nullptr;
  Table T, Unfilled;
  for (uint32_t Input = 0; Input < 1u << Inputs.size(); ++Input) {
    int64_t At = Offset;
    for (auto [Term, Bits] : zip_equal(Terms, Indices))
      for (auto [Place, Bit] : enumerate(Bits))
        if (Bit.isConstant()
                ? Bit.Bit
                : Input >> (find(Inputs, Bit) - Inputs.begin()) & 1)
          At += int64_t(Term.Scale) << Place;
    if (const int64_t Period = int64_t(Terms.back().Scale)
                               << Indices.back().size();
        !Terms.back().Count)
      At = (At % Period + Period) % Period;
    // No valid read is outside.
    const bool Inside = At >= 0 && At + Bytes <= O.Size;
    auto EntryOf = [&](ArrayRef<uint8_t> Contents) {
      uint32_t Entry = 0;
      for (unsigned I = 0; Inside && I < Bytes; ++I)
        Entry |= uint32_t(Contents[At + I]) << 8 * I;
      return Entry;
    };
    const std::optional<uint32_t> Entry =
        Filled ? EntryOf(Filled->After) : Constants.tableEntry(Id, At, Bytes);
    if (!Entry && Inside)
      return std::nullopt;
    T.Entries.push_back(Entry.value_or(0));
    if (Filled)
      Unfilled.Entries.push_back(EntryOf(Filled->Before));
  }
  if (Data && !Data->isConstant() && !Data->hasLocalLinkage())
    Try.warn(B.Loc, "table " + quoted(O.Name) +
                        " is compiled in as it is defined, so changes from "
                        "other files are not seen; make it 'const'");
  const ValueId Value = compute(std::move(T), Inputs);
  if (!Filled)
    return Value;
  return B.make(Op::Select, {isFilled(Id, *Filled), Value,
                             compute(std::move(Unfilled), Inputs)});
}

/// Where public values pick the table, each candidate is looked up.
std::optional<ValueId> TableLookups::lookUpWord(const Pointer &P,
                                                unsigned Bytes) {
  constexpr int64_t MostTables = 64;
  const SmallVector<Pointer::Term> Terms = withOneUnbounded(B, P.Indices);
  // What the indices can add to the public offset.
  int64_t Least = 0, Most = 0;
  for (const Pointer::Term &T : Terms) {
    int64_t Largest = ~B.knownZero(T.Index);
    if (T.Count)
      Largest = std::min<int64_t>(Largest, T.Count - 1);
    if (Largest >= Span::Limit)
      Least = -Span::Limit;
    Most =
        std::min(Most + std::min(Largest, Span::Limit) * T.Scale, Span::Limit);
  }
  ValueId Value = NoValue;
  int64_t Tables = 0;
  for (ObjectId Id : P.Targets) {
    Span Starts = W.Ranges.of(P.Offset, Cache.Now.Known);
    if (Starts.Step)
      Starts = Starts.within(-Most, int64_t(Objects[Id].Size) - Bytes - Least);
    const int64_t Step = std::max<int64_t>(Starts.Step, 1);
    auto Add = [&](std::optional<ValueId> Entry, ValueId Picked) {
      if (!Entry)
        return false;
      if (P.Targets.size() > 1 && Id != Elsewhere && !Objects[Id].IsFloating)
        Picked = B.bitAnd(Picked, Pointers.isAt(P, Id));
      Value = Value == NoValue ? *Entry
                               : B.make(Op::Select, {Picked, *Entry, Value});
      return true;
    };
    const int64_t Count = (Starts.Max - Starts.first()) / Step + 1;
    if (Tables + Count > MostTables) {
      // There are too many, so the offset becomes a part of the secret index.
      const int64_t Unit = Step & -Step, Rest = Starts.first() & (Unit - 1);
      SmallVector<Pointer::Term> All(P.Indices.begin(), P.Indices.end());
      for (Pointer::Term &T : All)
        T.Count = 0;
      All.push_back({B.ashr(P.Offset, Log2_64(Unit)), uint32_t(Unit), 0});
      if (!Add(lookUpIn(withOneUnbounded(B, All), Id, Rest, Bytes),
               B.constant(1)))
        return std::nullopt;
      continue;
    }
    Tables += Count;
    for (int64_t At = Starts.first(); At <= Starts.Max && !Try.stopped();
         At += Step)
      if (!Add(lookUpIn(Terms, Id, At, Bytes),
               B.withConstant(Op::Eq, P.Offset, At)))
        return std::nullopt;
  }
  return Value == NoValue ? std::nullopt : std::optional(Value);
}

std::optional<Datum> TableLookups::lookUpAll(const Pointer &P, unsigned Bytes) {
  const Builder::Checkpoint Before = B.checkpoint();
  Datum Value;
  for (unsigned At = 0; At < Bytes; At += 4) {
    const std::optional<ValueId> Part =
        lookUpWord(Pointers.moved(P, B.constant(At)), std::min(4u, Bytes - At));
    if (!Part) {
      W.rollBack(Before);
      return std::nullopt;
    }
    Value.push_back({*Part});
  }
  if (Try.Observer)
    Try.Observer->access(*this, P, Bytes, false);
  return Value;
}

Word TableLookups::lookUp(const Pointer &P, unsigned Bytes) {
  const std::optional<ValueId> Value = lookUpWord(P, Bytes);
  if (!Value)
    W.failOn(P.Indices[0].Index, "secret index into memory that cannot be read "
                                 "here; copy the entry into a variable first");
  return {Value.value_or(W.Zero)};
}

} // namespace maskpass
