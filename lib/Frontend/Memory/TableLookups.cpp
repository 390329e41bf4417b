//===- TableLookups.cpp - Constant tables at secret indices ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The load is tabulated over the bits that the secret indices are made
/// of, so that rows, struct fields and index offsets all come to one Lookup.
///
/// A read is in bounds, so only the low bits of an index matter, whatever its
/// sign. For `*(T + k - 1)` on 16 bytes, the four low bits of k give the
/// address modulo 16, and that is the address: k = 16 has 0000, -1 is 15.

#include "TableLookups.h"

#include "llvm/IR/GlobalVariable.h"

#include <numeric>

using namespace llvm;

namespace maskpass {

/// Adds up the terms that have no Count, and puts their sum last.
static SmallVector<Pointer::Term>
withOneUnbounded(Builder &B, ArrayRef<Pointer::Term> Terms) {
  SmallVector<Pointer::Term> Result;
  uint32_t Scale = 0;
  for (const Pointer::Term &T : Terms)
    if (T.Count)
      Result.push_back(T);
    else
      Scale = std::gcd(Scale, T.Scale);
  if (!Scale)
    return Result;
  ValueId Sum = B.constant(0);
  for (const Pointer::Term &T : Terms)
    if (!T.Count)
      Sum = B.add(Sum, B.withConstant(Op::Mul, T.Index, T.Scale / Scale));
  Result.push_back({Sum, Scale, 0});
  return Result;
}

/// Only the last of Terms may have no Count.
ValueId TableLookups::lookUpIn(ArrayRef<Pointer::Term> Terms, ObjectId Id,
                               int64_t Offset, unsigned Bytes) {
  const Object &O = Objects[Id];
  const ValueId Secret = Terms[0].Index;
  auto Refuse = [&](const Twine &Message) {
    W.failOn(Secret, Message);
    return B.constant(0);
  };
  const char *Unknown =
      "secret index into memory whose contents are not constant; define the "
      "table 'const' in this file, or read every element and choose with ?:";
  if (O.Size == Object::Unbounded)
    return Refuse(Unknown);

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
    return Refuse("a secret table index may have 8 bits and this one has " +
                  Twine(Inputs.size()) + "; mask the index or split the table");

  Table T;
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
    const std::optional<uint32_t> Entry = Constants.tableEntry(Id, At, Bytes);
    if (!Entry && At >= 0 && At + Bytes <= O.Size)
      return Refuse(Unknown);
    // No valid read has this index.
    T.Entries.push_back(Entry.value_or(0));
  }
  if (const auto *Data = dyn_cast_or_null<GlobalVariable>(O.Global);
      Data && !Data->isConstant() && !Data->hasLocalLinkage())
    Try.warn(B.Loc, "table " + quoted(O.Name) +
                        " is compiled in as it is defined, so changes from "
                        "other files are not seen; make it 'const'");
  if (Inputs.empty())
    return B.constant(T.Entries[0]);
  BitSources Index;
  copy(Inputs, Index.begin());
  return B.make(Op::Lookup, {B.asSecret(B.assemble(Index))},
                Try.tableOf(std::move(T)));
}

/// Where public values pick the table, each candidate is looked up.
Word TableLookups::lookUp(const Pointer &P, unsigned Bytes) {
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
    auto Add = [&](ValueId Entry, ValueId Picked) {
      if (P.Targets.size() > 1 && Id != Elsewhere && !Objects[Id].IsFloating)
        Picked = B.bitAnd(Picked, Pointers.isAt(P, Id));
      Value =
          Value == NoValue ? Entry : B.make(Op::Select, {Picked, Entry, Value});
    };
    const int64_t Count = (Starts.Max - Starts.first()) / Step + 1;
    if (Tables + Count > MostTables) {
      // There are too many, so the offset becomes a part of the secret index.
      const int64_t Unit = Step & -Step, Rest = Starts.first() & (Unit - 1);
      SmallVector<Pointer::Term> All(P.Indices.begin(), P.Indices.end());
      for (Pointer::Term &T : All)
        T.Count = 0;
      All.push_back({B.ashr(P.Offset, Log2_64(Unit)), uint32_t(Unit), 0});
      Add(lookUpIn(withOneUnbounded(B, All), Id, Rest, Bytes), B.constant(1));
      continue;
    }
    Tables += Count;
    for (int64_t At = Starts.first(); At <= Starts.Max && !Try.stopped();
         At += Step)
      Add(lookUpIn(Terms, Id, At, Bytes), B.withConstant(Op::Eq, P.Offset, At));
  }
  if (Value == NoValue)
    W.failOn(Terms[0].Index, "this secret index is outside its table, or into "
                             "a null pointer; keep it in bounds");
  return {Value == NoValue ? W.Zero : Value};
}

} // namespace maskpass
