//===- LeakSearch.cpp - Looks for a combination that leaks ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "LeakSearch.h"

#include <numeric>

using namespace llvm;
using namespace maskpass;
using namespace maskpass::probing;

/// The memo is emptied when it holds this many chunks.
static constexpr size_t MaxSafeChunks = 4'000'000;

LeakSearch::LeakSearch(const OperandTable &Table, Budget &Work)
    : Table(Table), Work(Work), Sums(Work), PivotStart(Table.Variables + 1),
      SafeSpans(Table.Spans.size()), Basis(Table.Variables, Work),
      Progresses(Table.Spans.size()), FirstWatch(Table.Variables) {
  auto EachPivot = [&](auto Visit) {
    for (uint32_t Span = Table.Spans.size(); Span--;)
      for (unsigned Row = 0; Row < Table.Spans[Span].size(); ++Row)
        Visit(leadOf(Table.Spans[Span][Row]), Span);
  };
  EachPivot([&](Variable Pivot, uint32_t) { ++PivotStart[Pivot]; });
  std::partial_sum(PivotStart.begin(), PivotStart.end(), PivotStart.begin());
  PivotSpans.resize(PivotStart.back());
  EachPivot([&](Variable Pivot, uint32_t Span) {
    PivotSpans[--PivotStart[Pivot]] = Span;
  });
}

Verdict LeakSearch::examine(uint32_t Span, uint64_t Limit) {
  Deadline = Work.Spent + Limit;
  Verdict Result = explore(Table.Spans[Span]);
  SafeSpans[Span] = Result == Verdict::Secure;
  if (Result == Verdict::Attack) {
    Matrix Single;
    Single.push(Leak);
    Deadline = Work.Limit;
    close(Single, Rule::All);
    if (overLimit())
      return Verdict::Unknown;
    assert(Exposed.rank() && "the leak must be attacked on its own");
  }
  return Result;
}

bool LeakSearch::knownSafe(const Matrix &Candidates) const {
  if (!Candidates.size() || SafeParts.find(Candidates) != SpanSet::None)
    return true;
  uint32_t Span = Table.Spans.find(Candidates);
  return Span != SpanSet::None && SafeSpans[Span];
}

Matrix LeakSearch::subspace(const Matrix &Candidates, const WordSpace &Rows) {
  Matrix Spanning;
  VectorBuffer Sum;
  for (const WordSpace::Row &Combination : Rows.rows()) {
    Sum.clear();
    forEachBit(Combination.Bits,
               [&](unsigned Row) { Sums.add(Sum, Candidates[Row]); });
    Spanning.push(Sum);
  }
  Basis.truncate(0);
  uint64_t NoTag = 0;
  for (unsigned Row = 0; Row < Spanning.size(); ++Row)
    Basis.insert(Spanning[Row], NoTag);
  return Basis.takeCanonical();
}

Verdict LeakSearch::explore(const Matrix &Candidates) {
  if (Candidates.size() > 1) {
    // Only candidates inside the upper bound of O can be attacked.
    close(Candidates, Rule::Any);
    if (overLimit())
      return Verdict::Unknown;
    if (!Exposed.rank())
      return Verdict::Secure;
    if (Exposed.rank() < Candidates.size()) {
      Partial.assign(1, {0, Exposed});
      return split(Candidates);
    }
  }
  close(Candidates, Rule::All);
  if (overLimit())
    return Verdict::Unknown;
  if (Exposed.rank()) {
    Leak.clear();
    forEachBit(Exposed.rows()[0].Bits,
               [&](unsigned Row) { Sums.add(Leak, Candidates[Row]); });
    return Verdict::Attack;
  }
  // Keep the last result of each span that stayed partly hit.
  std::vector<std::pair<uint32_t, WordSpace>> Open;
  for (auto &Entry : reverse(Partial))
    if (!std::exchange(progress(Entry.first).Hit, true))
      Open.push_back(std::move(Entry));
  Partial = std::move(Open);
  return split(Candidates);
}

Verdict LeakSearch::split(const Matrix &Candidates) {
  auto Parts = std::move(Partial);
  for (const auto &Entry : reverse(Parts)) {
    Matrix Part = subspace(Candidates, Entry.second);
    if (knownSafe(Part))
      continue;
    if (Verdict Result = explore(Part); Result != Verdict::Secure)
      return Result;
    if (SafeParts.memory() > MaxSafeChunks)
      SafeParts = {};
    SafeParts.insert(std::move(Part));
  }
  return Verdict::Secure;
}

LeakSearch::Progress &LeakSearch::progress(uint32_t Span) {
  if (Progresses[Span].Closure != Closure)
    Progresses[Span] = {Closure};
  return Progresses[Span];
}

void LeakSearch::restart() {
  ++Closure;
  Basis.truncate(0);
  for (const Watch &W : Watches)
    FirstWatch[W.Pivot] = 0;
  Watches.clear();
  Queue.clear();
  Hits.clear();
  Partial.clear();
  Exposed = {};
}

void LeakSearch::enqueue(uint32_t Span) {
  ++Work.Spent;
  if (!std::exchange(progress(Span).Queued, true))
    Queue.push_back(Span);
}

void LeakSearch::grow(Vector V, uint64_t Tag) {
  if (!Basis.insert(V, Tag)) {
    Exposed.insert(Tag);
    return;
  }
  Variable Pivot = Basis.pivot(Basis.size() - 1);
  Work.Spent += PivotStart[Pivot + 1] - PivotStart[Pivot];
  for (uint32_t I = PivotStart[Pivot]; I < PivotStart[Pivot + 1]; ++I)
    if (!progress(PivotSpans[I]).Tested)
      enqueue(PivotSpans[I]);
  for (uint32_t I = FirstWatch[Pivot]; I; I = Watches[I - 1].Next)
    enqueue(Watches[I - 1].Span);
}

WordSpace LeakSearch::hitters(uint32_t Span, unsigned Enough) {
  WordSpace Result = Exposed;
  const Matrix &Rows = Table.Spans[Span];
  unsigned Before = Basis.size();
  for (unsigned Row = 0; Row < Rows.size() && Result.rank() < Enough; ++Row)
    if (uint64_t Tag = 0; !Basis.insert(Rows[Row], Tag) && Tag)
      Result.insert(Tag);
  if (Result.rank() < Enough)
    for (unsigned Row = Before; Row < Basis.size(); ++Row) {
      Variable Pivot = Basis.pivot(Row);
      Watches.push_back({Pivot, Span, FirstWatch[Pivot]});
      FirstWatch[Pivot] = Watches.size();
    }
  Basis.truncate(Before);
  return Result;
}

void LeakSearch::freePartners(uint32_t Span) {
  for (OperandId Use : Table.Uses[Span]) {
    ++Work.Spent;
    uint32_t Partner = Table.Operands[partnerOf(Use)].Span;
    if (std::exchange(progress(Partner).Free, true))
      continue;
    Hits.push_back(Use);
    const Matrix &Rows = Table.Spans[Partner];
    for (unsigned Row = 0; Row < Rows.size(); ++Row)
      grow(Rows[Row], 0);
  }
}

void LeakSearch::close(const Matrix &Candidates, Rule How) {
  restart();
  unsigned Dimension = Candidates.size();
  for (unsigned Row = 0; Row < Dimension; ++Row)
    grow(Candidates[Row], 1ull << Row);

  unsigned Decisive = How == Rule::All ? 1 : Dimension;
  for (size_t Next = 0; Next < Queue.size(); ++Next) {
    if (Exposed.rank() >= Decisive || overLimit())
      return;
    uint32_t Span = Queue[Next];
    Progress &State = progress(Span);
    State.Queued = false;
    if (State.Hit || State.Free)
      continue;
    State.Tested = true;
    unsigned Enough = How == Rule::All ? Dimension : Exposed.rank() + 1;
    WordSpace Hitters = hitters(Span, Enough);
    if (Hitters.rank() >= Enough) {
      State.Hit = true;
      freePartners(Span);
    } else if (How == Rule::All && Hitters.rank()) {
      Partial.emplace_back(Span, std::move(Hitters));
    }
  }
}
