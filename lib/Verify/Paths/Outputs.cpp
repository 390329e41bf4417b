//===- Outputs.cpp - What a path has stored to its secrets ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Outputs.h"

#include "Memory.h"

using namespace llvm;

namespace maskpass::verify {

/// A share that was not written counts with what it holds.
Value Outputs::byteOf(ObjectId Noted, const PendingOutput &Of, unsigned Share,
                      int32_t Offset) {
  const Cell *Stored = P.Memory.find({Noted, Share, Offset});
  if (Stored && (Stored->Written >> (Offset & 3) & 1) != 0)
    return Stored->Bytes[Offset & 3];
  if (Of.Terms != 0)
    return Value::anyShare(Share);
  const Pages::Address At = {Of.Buffer, Share, Offset & ~3};
  return Memory(Run, P).complete(At, P.Memory.find(At)).Bytes[Offset & 3];
}

void Outputs::checkPointer(ObjectId Noted, const PendingOutput &Of,
                           int32_t Offset, SiteId Site) {
  SmallVector<Number> Shares;
  for (const unsigned Share : seq(P.Open->Graph.shares())) {
    std::array<Value, 4> Parts;
    for (const auto &[Byte, Part] : enumerate(Parts))
      Part = byteOf(Noted, Of, Share, Offset + Byte).rotated(8 * (Offset & 3));
    // A share in a pointer is residue, which is reported as such.
    if (!all_of(Parts, [&](Value V) { return P.Open->isPublic(V); }) &&
        Of.Terms == 0)
      return;
    Shares.push_back(P.Open->numberOf(Memory(Run, P).assemble(Parts)));
  }
  Objects &Handed = Run.Entry.Handed;
  if (const std::optional<ObjectId> To =
          Run.Entry.Table[Shares[0].Terms].Object;
      To && Handed.isBlock(*To) &&
      Handed.adopt(
          *To, *Handed.pointerOver(Of.Buffer, Offset + Of.Where.Sample)->Field))
    Run.Interrupted = Search::Lesson;
  mark({Of, Offset, {0xf, Site, /*IsPointer=*/true}},
       !Handed.areSharesOfPointer(Shares, P.Core.Known));
}

void Outputs::collectWord(ObjectId Noted, const PendingOutput &Of,
                          int32_t Offset) {
  Trace &Graph = P.Open->Graph;
  const Objects &Handed = Run.Entry.Handed;
  StaleWord Word;
  uint8_t Overtaken = 0;
  for (const unsigned Share : seq(Graph.shares()))
    if (const Cell *Stored = P.Memory.find({Noted, Share, Offset});
        Stored && Stored->Written != 0) {
      Word.Bytes |= Stored->Written;
      Overtaken |= Stored->Litter;
      Graph.Site = Word.Site = Stored->StoredAt;
    }

  Output Out = {{Of.Buffer, Offset, Of.Terms}, {}, 0, Word.Site};
  for (const int32_t Byte : seq(4)) {
    const int32_t Likely = Offset + Of.Where.Sample + Byte;
    if ((Word.Bytes >> Byte & 1) == 0)
      continue;
    if (!Handed.isPublicByte(Of.Buffer, Likely)) {
      Out.Written |= bitsOfByte(Byte);
      continue;
    }
    Word.Bytes &= ~(1 << Byte);
    if (const auto Pointer = Handed.pointerOver(Of.Buffer, Likely);
        Pointer && Pointer->Field->Target)
      checkPointer(Noted, Of, Pointer->Offset - Of.Where.Sample, Word.Site);
  }
  if (Out.Written == 0)
    return;

  for (const unsigned Share : seq(Graph.shares())) {
    std::array<Value, 4> Parts;
    for (const auto &[Byte, Part] : enumerate(Parts))
      if ((Word.Bytes >> Byte & 1) != 0)
        Part = byteOf(Noted, Of, Share, Offset + Byte);
    Out.Shares.push_back(P.Open->wordOf(Memory(Run, P).assemble(Parts)));
  }
  P.Whole &= Of.Terms == 0;
  Graph.Outputs.push_back(std::move(Out));
  Words.push_back({Of, Offset, Word, Overtaken});
}

void Outputs::collect() {
  if (P.Pending.empty())
    return;
  std::set<std::pair<ObjectId, int32_t>> Stored;
  std::vector<uint64_t> Keys = P.Memory.sortedKeys();
  erase_if(Keys, [](uint64_t Key) {
    return Pages::addressOf(Key).Object < Objects::FirstOutput;
  });
  for (const uint64_t Key : Keys)
    for (const auto &[Index, Noted] : enumerate(*P.Memory.page(Key)))
      if (const Pages::Address At = Pages::addressOf(Key, Index);
          Noted.Written != 0)
        Stored.emplace(At.Object, At.Offset);

  const SiteId Here = P.Open->Graph.Site;
  for (const auto &[Noted, Offset] : Stored)
    collectWord(Noted, P.Pending[Noted - Objects::FirstOutput], Offset);
  P.Open->Graph.Site = Here;
  for (const uint64_t Key : Keys)
    P.Memory.erase(Key);
  P.Pending.clear();
}

void Outputs::mark(const Collected &Out, bool IsStale) {
  constexpr int64_t MaxStaleBytes = 1 << 16;
  const auto Add = [&](int32_t Offset, uint8_t Bytes) {
    StaleWord &Marked = P.Stale[{Out.Of.Buffer, Offset}];
    Marked = {uint8_t(Marked.Bytes | Bytes), Out.Word.Site, Out.Word.IsPointer};
  };
  if (Out.Of.Terms == 0 && IsStale) {
    Add(Out.Offset, Out.Word.Bytes);
  } else if (Out.Of.Terms == 0) {
    const auto Marked = P.Stale.find({Out.Of.Buffer, Out.Offset});
    if (Marked == P.Stale.end())
      return;
    Marked->second.Bytes &= ~Out.Word.Bytes;
    if (Marked->second.Bytes == 0)
      P.Stale.erase(Marked);
  } else if (IsStale) {
    const Reach &Where = Out.Of.Where;
    for (const Span Array : Where.Arrays) {
      if (Array.End - Array.Begin > MaxStaleBytes || Out.Word.IsPointer)
        return Add(Path::Anywhere, 0xf);
      for (const int32_t Byte : seq(4)) {
        const Span Own = Where.of(Out.Offset + Byte, Array);
        for (int64_t At = Own.Begin; At < Own.End; ++At)
          if ((Out.Word.Bytes >> Byte & 1) != 0 &&
              Where.fitsStep(At - Out.Offset - Byte) &&
              !Run.Entry.Handed.isPublicByte(Out.Of.Buffer, At))
            Add(At & ~3, 1 << (At & 3));
      }
    }
  }
}

void Outputs::judge(const std::vector<bool> &Stale) {
  for (const auto &[Out, IsStale] : zip(Words, Stale))
    if (Out.Of.Terms == 0)
      mark(Out, IsStale);
  for (const auto &[Out, IsStale] : zip(Words, Stale))
    if (Out.Of.Terms != 0)
      mark(Out, IsStale);
  for (auto [Out, IsStale] : zip(Words, Stale))
    if (Out.Of.Terms == 0 && !IsStale) {
      Out.Word.Bytes &= ~Out.Overtaken;
      mark(Out, false);
    }
}

void Outputs::reportStale() {
  const Trace &Graph = P.Open->Graph;
  for (const auto &[Where, Word] : P.Stale) {
    const auto [Buffer, Offset] = Where;
    const bool IsAnywhere = Offset == Path::Anywhere;
    if (!Word.IsPointer) {
      Run.report(Graph.finding(
          Status::Undecided, Problem::Composition, Word.Site,
          Graph.nameOf({Buffer, Offset, IsAnywhere}) +
              " was not shown to be returned with fresh masks, as the next "
              "call's input needs"));
      continue;
    }
    const auto Pointer = Run.Entry.Handed.pointerOver(Buffer, Offset);
    Run.report(Graph.finding(
        Status::Undecided, Problem::Unsupported, Word.Site,
        "the shares of the secret pointer " +
            (Pointer && !IsAnywhere ? Run.Entry.Handed.nameOf(*Pointer)
                                    : "in " + Graph.Buffers[Buffer].Name) +
            " are left neither null nor pointing at the shares of one secret"));
  }
}

} // namespace maskpass::verify
