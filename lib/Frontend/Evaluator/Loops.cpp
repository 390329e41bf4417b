//===- Loops.cpp - Loops that stay loops ----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A loop that is kept is evaluated again and again from an ever more
/// general state, until that state covers its own back edge.
/// For `a = b = 0; while (n--) { b = a; a ^= key; }` the head sees
///
///   try 1:  a = 0        b = 0         the back edge brings a secret a
///   try 2:  a secret     b = 0         and now a secret b
///   try 3:  a secret     b secret      nothing new: this body is kept
///
/// Each try evaluates the inner loops anew, which would be exponential in the
/// depth. So the outer loops of a deep nest start from where they ended before.

#include "Loops.h"

#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;

namespace maskpass {

Loops::Snapshot Loops::snapshot() const {
  return {Mem.checkpoint(), Totals.Inlined.size(), W.Irregular.size(),
          Totals.Repeated};
}

void Loops::restore(const Snapshot &To) {
  Mem.rollBack(To.Mark);
  Totals.Inlined.resize(To.Calls);
  W.Irregular.resize(To.Irregularities);
  Totals.Repeated = To.Repeated;
}

std::optional<Arrival> Loops::runPass(const Loop &L, Arrival Start,
                                      Waiting &Exits) {
  Scope Body = {&L, nullptr, {}, {}};
  Flow.runBlock(*L.getHeader(), std::move(Start), Body);
  Flow.runScope(Body);
  auto Back = Body.Outside.extract(Stack.Top->Code.Rank.lookup(L.getHeader()));
  for (auto &[Rank, Paths] : Body.Outside)
    std::move(Paths.begin(), Paths.end(), std::back_inserter(Exits[Rank]));
  if (!Back || Try.stopped())
    return std::nullopt;
  return Branches.join(std::move(Back.mapped()), widthsOf(*L.getHeader()));
}

std::optional<Arrival> Loops::runCopies(const Loop &L, Rolled &Kept,
                                        Waiting &Exits) {
  constexpr size_t UsualTrips = 8;
  const size_t Trips = Kept.Trips.value_or(UsualTrips);
  const SaveAndRestore Deeper(Branches.Depth, Branches.Depth + 1);
  const SaveAndRestore Heavier(Branches.Weight,
                               Branches.Weight * double(Trips) / Kept.Copies);
  std::optional<Arrival> Path = Kept.Head.open(Branches.Depth, Branches.Weight);

  ValueId Name = NoValue;
  for (auto [Index, Values] : Kept.Counters) {
    const Word Part = Path->Words[Index];
    const auto [Param, Offset] =
        B.splitOffset(Part.Ptr ? Pointers[Part.Ptr].Offset : Part.V);
    if (!is_contained(W.F.Blocks[Path->From].Params, Param))
      continue;
    for (uint32_t &Value : Values)
      Value -= Offset;
    Name = std::min(Name, Param);
    W.Counted.seed(Param, {Name, std::move(Values)});
  }
  for (unsigned Copy = 0; Path && Copy < Kept.Copies; ++Copy) {
    if (Name != NoValue)
      W.Counted.Reached[Name] = divideCeil(Trips - Copy, Kept.Copies);
    Path = runPass(L, std::move(*Path), Exits);
  }
  if (Name != NoValue)
    W.Counted.Reached.erase(Name);
  return Path;
}

Waiting Loops::settle(const Loop &L, const Arrival &Start, Rolled &Kept) {
  B.Current = Start.From;
  const Snapshot Before = snapshot();
  for (;; restore(Before)) {
    Waiting Exits;
    std::optional<Arrival> Back = runCopies(L, Kept, Exits);
    std::vector<const Arrival *> Ways;
    for (const auto &[Rank, Paths] : Exits)
      for (const Arrival &Path : Paths)
        Ways.push_back(&Path);
    const bool Grew = Back && Kept.Head.absorb(*Back, Ways);
    if (Try.stopped())
      return {};
    if (Grew)
      continue;

    const BlockId Header = Before.Mark.Code.Blocks;
    const double Passes = W.F.Blocks[Header].Weight / Branches.Weight;
    Totals.Repeated +=
        (Passes - 1) * (W.costSince(Before.Mark.Code.Values).CodeBytes +
                        Totals.Repeated - Before.Repeated);
    for (const Arrival *Way : Ways) {
      W.F.Blocks[Way->From].Depth = Branches.Depth;
      W.F.Blocks[Way->From].Weight = Branches.Weight;
    }
    Kept.Head.connect(Start, Header);
    if (Back)
      Kept.Head.connect(std::move(*Back), Header);
    return Exits;
  }
}

Waiting Loops::roll(const Loop &L, const Arrival &Start, unsigned Copies) {
  B.Current = Start.From;
  const Merge Untouched(Mem, W, Start, widthsOf(*L.getHeader()), true);
  const Snapshot Before = snapshot();
  Rolled Kept = {Untouched};
  const Course Ahead = Seer.foresee(L, Start);
  if (!Ahead.empty()) {
    Kept.Trips = Ahead.size();
    Kept.Copies = std::min<size_t>(Copies, Ahead.size());
  }
  for (auto [Index, Shape] : enumerate(Kept.Head.Words)) {
    if (Ahead.empty() ||
        !all_of(Ahead, [I = Index](auto &Pass) { return Pass[I]; }))
      continue;
    for (size_t Pass = 0; Pass < Ahead.size(); Pass += Kept.Copies) {
      const Word Part = *Ahead[Pass][Index];
      Shape.absorb(Mem, W, Part, {}, ~0u, false);
      constexpr size_t LongestSeries = 1024;
      if (Ahead.size() <= LongestSeries)
        Kept.Counters[Index].push_back(
            W.F[Part.Ptr ? Pointers[Part.Ptr].Offset : Part.V].Imm);
    }
    Shape.Number.Complete = true;
  }
  restore(Before);
  std::optional<Merge::Lesson> &Settled =
      Verdicts[{Stack.Top->Path, &L}].Settled;
  if (Settled)
    Kept.Head.recall(*Settled);
  const unsigned Beside = std::exchange(Nested, 0);
  Waiting Exits = settle(L, Start, Kept);
  // That may lose precision, which a second attempt is there to gain.
  constexpr unsigned DeepNest = 2;
  if (Nested >= DeepNest && Try.Strategy.UnrollScale == 1 && !Try.stopped())
    Settled = Kept.Head.lesson();
  Nested = std::max(Beside, Nested + 1);
  if (Kept.Trips || Try.Strategy.UnrollScale == 1 || Try.stopped())
    return Exits;

  // Start again, and let the counters grow only as far as the exits allow.
  restore(Before);
  Rolled Tighter = {Untouched};
  for (auto [Tight, Loose] : zip_equal(Tighter.Head.Words, Kept.Head.Words))
    Tight.Number.Ceiling = Loose.Number.Latest;
  return settle(L, Start, Tighter);
}

Waiting Loops::runLoop(const Loop &L, Arrival Path) {
  const Arrival Start = std::move(Path);
  B.Current = Start.From;
  const Snapshot Before = snapshot();
  Verdict &Known = Verdicts[{Stack.Top->Path, &L}];
  const size_t Trips = Seer.foresee(L, Start).size();
  restore(Before);
  if (!Known.BytesPerPass && (Trips || !Known.Settled)) {
    if (std::optional<Waiting> Exits =
            unroll(L, Start, Trips ? std::optional(Trips) : std::nullopt))
      return std::move(*Exits);
    restore(Before);
  }

  Try.Generalized = true;
  Waiting Exits = roll(L, Start, Known.Copies);
  if (!Trips || Known.Copies > 1 || !Known.BytesPerPass || Try.stopped())
    return Exits;
  Known.Copies = chooseCopies(Before, Trips, *Known.BytesPerPass);
  if (Known.Copies == 1)
    return Exits;
  restore(Before);
  return roll(L, Start, Known.Copies);
}

} // namespace maskpass
