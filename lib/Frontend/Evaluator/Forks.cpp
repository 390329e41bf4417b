//===- Forks.cpp - Paths that part and meet -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Forks.h"

using namespace llvm;

namespace maskpass {

Arrival Forks::leave(std::vector<Word> Words) {
  return {B.Current, std::move(Cache.Now), std::move(Words)};
}

void Forks::enter(Arrival Path) {
  B.Current = Path.From;
  Cache.Now = std::move(Path.Held);
}

std::pair<Arrival, Arrival> Forks::split(ValueId Test) {
  Arrival One = leave(), Zero = One;
  One.From = B.addBlock(Depth, Weight);
  Zero.From = B.addBlock(Depth, Weight);
  W.Ranges.assume(Test, true, One.Held.Known);
  W.Ranges.assume(Test, false, Zero.Held.Known);
  Block &Last = W.F.Blocks[B.Current];
  Last.Ends = Block::Branch;
  Last.Value = Test;
  Last.Edges = {{One.From, {}}, {Zero.From, {}}};
  if (const Inst &I = W.F[Test];
      I.Code == Op::Xor && W.F.constant(I.Args[1]) == 1u) {
    Last.Value = I.Args[0];
    std::swap(Last.Edges[0], Last.Edges[1]);
  }
  return {std::move(One), std::move(Zero)};
}

Arrival Forks::join(std::vector<Arrival> Paths, std::vector<uint32_t> Widths) {
  if (Paths.size() == 1)
    return std::move(Paths[0]);
  B.Current = Paths[0].From;
  Merge Meeting(Mem, W, Paths[0], std::move(Widths), false);
  for (const Arrival &Path : drop_begin(Paths))
    Meeting.absorb(Path);
  Arrival Joined = Meeting.open(Depth, Weight);
  for (Arrival &Path : Paths)
    Meeting.connect(std::move(Path), Joined.From);
  return Joined;
}

std::optional<Datum> Forks::fork(ValueId Test, Arm IfOne, Arm IfZero) {
  if (const std::optional<uint32_t> Known = W.F.constant(Test))
    return *Known ? IfOne() : IfZero();
  auto [One, Zero] = split(Test);
  std::vector<Arrival> Ends;
  for (auto [Start, Run] : {std::pair(&One, IfOne), std::pair(&Zero, IfZero)}) {
    enter(std::move(*Start));
    const std::optional<Datum> Result = Run();
    if (Try.stopped())
      return Result;
    if (Result)
      Ends.push_back(leave({Result->begin(), Result->end()}));
  }
  if (Ends.empty())
    return std::nullopt;
  const std::vector<uint32_t> Widths(Ends[0].Words.size(), ~0u);
  Arrival Joined = join(std::move(Ends), Widths);
  Datum Result(ArrayRef<Word>(Joined.Words));
  enter(std::move(Joined));
  return Result;
}

Datum Forks::repeat(int32_t Begin, int32_t End, const Datum &First,
                    function_ref<Datum(ValueId, const Datum &)> Pass) {
  if (End - Begin == 1)
    return Pass(B.constant(Begin), First);
  std::vector<Word> Words = {{B.constant(Begin)}};
  append_range(Words, First);
  const Arrival Start = leave(Words);
  Merge Head(Mem, W, Start, std::vector<uint32_t>(Words.size(), ~0u), true);
  for (int32_t Number = Begin; Number < End; ++Number)
    Head.Words[0].absorb(Mem, W, {B.constant(Number)}, {}, ~0u, false);
  Head.Words[0].Number.Complete = true;

  const unsigned OuterDepth = Depth;
  const double OuterWeight = Weight;
  const SaveAndRestore Deeper(Depth, Depth + 1);
  const SaveAndRestore Heavier(Weight, Weight * (End - Begin));
  const size_t Irregularities = W.Irregular.size();
  for (const Memory::Checkpoint Before = Mem.checkpoint();;
       Mem.rollBack(Before)) {
    Arrival Path = Head.open(Depth, Weight);
    const BlockId Header = Path.From;
    Words = Path.Words;
    enter(std::move(Path));
    Datum Result = Pass(Words[0].V, Datum(drop_begin(Words)));
    W.Irregular.resize(Irregularities);
    if (Try.stopped())
      return Result;
    const ValueId Next = B.withConstant(Op::Add, Words[0].V, 1);
    auto [Back, Done] = split(B.withConstant(Op::Ne, Next, End));
    Back.Words = {{Next}};
    append_range(Back.Words, Result);
    if (Head.absorb(Back, {&Done}) && !Try.stopped())
      continue;
    if (!Try.stopped()) {
      Head.connect(Start, Header);
      Head.connect(std::move(Back), Header);
    }
    W.F.Blocks[Done.From].Depth = OuterDepth;
    W.F.Blocks[Done.From].Weight = OuterWeight;
    enter(std::move(Done));
    return Result;
  }
}

void Forks::require(ValueId Test) {
  if (W.F.constant(Test) == 1u)
    return;
  Predicate = Predicate == NoValue ? Test : B.bitAnd(Predicate, Test);
  PredicateSince = Objects.Clock;
}

} // namespace maskpass
