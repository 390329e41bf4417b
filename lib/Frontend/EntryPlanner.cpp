//===- EntryPlanner.cpp - Evaluates an entry until a plan works -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "EntryPlanner.h"
#include "Evaluator/Evaluator.h"
#include "Windows/Shape.h"

#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace maskpass {
namespace {

unsigned raisesIn(const Plan &Strategy) {
  unsigned Raises = 0;
  for (const auto &[Callee, How] : Strategy.Outlined)
    Raises += How.Shape ? How.Shape->Raises : 0;
  return Raises;
}

/// Without those that only abandoned passes had called.
std::vector<WrittenFunction> functionsOf(Attempt &Try, Tally Entry) {
  SetVector<unsigned> Called;
  Called.insert(0);
  for (size_t Next = 0; Next < Called.size(); ++Next) {
    const Function &F = Try.Out.Code.Functions[Called[Next]];
    for (const Block &B : F.Blocks)
      for (ValueId V : B.Insts)
        if (F[V].Code == Op::Call)
          Called.insert(F[V].Imm);
  }
  std::vector<WrittenFunction> All(Called.size());
  All[0] = {nullptr, {uintptr_t(&Try.Source)}, std::move(Entry)};
  for (auto &[Key, Made] : Try.Specializations)
    if (Called.contains(Made.Function))
      All[find(Called, Made.Function) - Called.begin()] = {
          Made.Callee,
          {Key.begin() + bool(Made.Windowed), Key.end()},
          std::move(Made.Totals)};
  return All;
}

/// A function that serves many callers blurs how far one of them reaches.
void sharpen(Parameter &P, const Parameter &Inlined) {
  if (!P.isSecret()) {
    P.Read |= Inlined.Read;
    P.Written |= Inlined.Written;
    return;
  }
  P.Bytes = Inlined.Bytes;
  // No pass of refreshes may write to what the source only reads.
  P.SureBytes = Inlined.Written ? Inlined.SureBytes : 0;
  P.Written &= Inlined.Written;
}

} // namespace

Error EntryPlanner::start(Translation &Refused) {
  constexpr unsigned MostUnrolling = 64;
  const auto Next = std::make_shared<Outcome>();
  Plan &Strategy = Next->Strategy;
  Translation &Out = Next->Out;
  std::optional<MaskError> Refusal;
  for (;;) {
    Attempt Try(*Facts, *Source, Strategy, Out);
    if (Facts->DL.isBigEndian() || Facts->DL.getPointerSize() < 4) {
      Refused = std::move(Out);
      return make_error<MaskError>(
          0, "only little-endian targets of 32 or 64 bits can be masked");
    }
    Try.Observer = Observer;
    Tally Done = evaluateEntry(Try);
    if (Try.Restart)
      continue;
    if (!Try.Failure) {
      Next->Functions = functionsOf(Try, std::move(Done));
      Inlined = std::make_shared<Findings>(
          Findings{Out.Code.Interface.Parameters, Out.Warnings, Out.Places,
                   Out.Code.Locations});
      Now = Next;
      return Error::success();
    }
    // The more precise attempt has the truer reason, unless it ran out of room.
    if (!Refusal || !Try.Exhausted) {
      Refusal.emplace(std::move(*Try.Failure));
      Refused = std::exchange(Out, {});
    }
    if (!Try.Generalized || Try.Exhausted ||
        Strategy.UnrollScale >= MostUnrolling) {
      if (Try.LeftFirstMember && !Strategy.GuardsFirstMembers) {
        Strategy.GuardsFirstMembers = true;
        Strategy.UnrollScale = 1;
        continue;
      }
      return make_error<MaskError>(std::move(*Refusal));
    }
    Strategy.UnrollScale *= 8;
  }
}

bool EntryPlanner::outline(const HelperPlans &More) {
  const auto Next = std::make_shared<Outcome>();
  Plan &Strategy = Next->Strategy = Now->Strategy;
  for (const auto &[Callee, How] : More)
    Strategy.Outlined[Callee] = How;
  for (;;) {
    const unsigned Raises = raisesIn(Strategy);
    const size_t LargeLocals = Strategy.LargeLocals.size();
    Attempt Try(*Facts, *Source, Strategy, Next->Out);
    Try.Observer = Observer;
    Tally Done = evaluateEntry(Try);
    // The calls before a raise have functions that the later ones do not use.
    if (Try.Restart || raisesIn(Strategy) != Raises)
      continue;
    if (Try.Failure)
      return false;
    // Another entry may have known of such a local from the start.
    if (!Try.Windows.empty() && Strategy.LargeLocals.size() != LargeLocals)
      continue;
    Next->Functions = functionsOf(Try, std::move(Done));
    Now = Next;
    RaisesSeen = Raises;
    return true;
  }
}

bool EntryPlanner::isOutdated() const {
  return raisesIn(Now->Strategy) != RaisesSeen;
}

void EntryPlanner::update() {
  if (!outline({}))
    RaisesSeen = raisesIn(Now->Strategy);
}

Translation EntryPlanner::translation() const {
  Translation Out = Now->Out;
  if (Now->Strategy.Outlined.empty())
    return Out;
  for (Parameter &P : Out.Code.Interface.Parameters)
    for (auto [Index, Known] : enumerate(Inlined->Parameters))
      if (P.What == Known.What &&
          (P.isPassed() ? &P == Out.Code.Interface.Parameters.data() + Index
                        : P.Name == Known.Name))
        sharpen(P, Known);

  Out.Warnings = Inlined->Warnings;
  if (Out.Warnings.empty())
    return Out;
  // A helper does not see where its pointers came from, so the warnings are
  // those of the inlined code.
  const LocId First = Out.Places.size();
  append_range(Out.Places, Inlined->Places);
  for (Location Where : Inlined->Locations) {
    Where.CalledFrom += Where.CalledFrom ? First : 0;
    Out.Code.Locations.push_back(std::move(Where));
  }
  for (Note &Warning : Out.Warnings)
    Warning.Loc += First;
  return Out;
}

} // namespace maskpass
