//===- Probe.cpp - The leakage model --------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Probe.h"

using namespace llvm;
using namespace maskpass::binary;

namespace maskpass::sim {
namespace {

/// The events whose words the value model sees, in the order of their kinds.
constexpr std::pair<LeakEvent, StringLiteral> ValueKinds[] = {
    {LeakEvent::WriteRegister, "register"},
    {LeakEvent::Load, "load"},
    {LeakEvent::Store, "store"}};

/// Recordings have these sources in this order. Any others follow.
constexpr LeakSource RecordedOrder[] = {
    LeakSource::Register, LeakSource::CommonBus,  LeakSource::LoadBus,
    LeakSource::StoreBus, LeakSource::MemoryWord, LeakSource::OperandA,
    LeakSource::OperandB, LeakSource::AluResult};

} // namespace

LeakModel::LeakModel(const TargetInfo &Core, bool Transitions)
    : Core(Core), Transitions(Transitions) {
  append_range(Kinds, make_second_range(ValueKinds));
  if (!Transitions)
    return;
  append_range(Sources, RecordedOrder);
  for (unsigned Source = 0; Source < NumLeakSources; ++Source)
    if (!is_contained(Sources, LeakSource(Source)))
      Sources.push_back(LeakSource(Source));
  erase_if(Sources, [&](LeakSource Source) { return !Core.has(Source); });
  for (const LeakSource Source : Sources)
    Kinds.emplace_back(Core[Source].Key);
}

TapRange LeakModel::addTaps(const Instruction &I,
                            std::vector<Tap> &Taps) const {
  TapRange Range{uint32_t(Taps.size())};
  for (const Event &E : I.Events) {
    if (!E.Sampled)
      continue;
    const bool Late = !E.isBefore() && isRegister(E.From);
    const Location Special = E.What == LeakEvent::LoadAddress
                                 ? Location(Probe::LoadAddress)
                             : E.What == LeakEvent::LoadWholeWord && I.Width < 4
                                 ? Location(Probe::WholeWord)
                                 : NoLocation;
    const auto Add = [&](size_t Kind, unsigned Against, unsigned Into) {
      Tap &T = Taps.emplace_back(Tap{E.Keep, E.From, Late, uint8_t(Against),
                                     uint8_t(Into), SampleKind(Kind)});
      if (Special != NoLocation) {
        T = {~0u, Special, false, T.Against, T.Into, T.Kind};
        Range.Loads = true;
      }
      Range.Recomputes |= !isRegister(E.From) && E.From != AllOnes;
    };
    for (const auto &[Kind, Seen] : enumerate(ValueKinds))
      if (Seen.first == E.What)
        Add(Kind, Probe::Zero, Probe::Unused);
    for (const auto &[Index, Source] : enumerate(Sources)) {
      if (!Core.drives(E.What, Source))
        continue;
      const size_t Kind = std::size(ValueKinds) + Index;
      const unsigned Latch = Probe::FirstLatch + unsigned(Source);
      if (Core[Source].Instances == LeakSourceInfo::Single)
        Add(Kind, Latch, Latch);
      else if (Core[Source].Instances == LeakSourceInfo::PerRegister)
        Add(Kind, E.From, Probe::Unused);
      else
        Add(Kind, Probe::FirstOverwritten + E.Offset / 4, Probe::Unused);
    }
    // The last tap that fills no latch gives the probe the register's new word.
    if (E.What == LeakEvent::WriteRegister)
      find_if(reverse(Taps), [](const Tap &T) {
        return T.Into == Probe::Unused;
      })->Into = E.From;
  }
  Range.Count = Taps.size() - Range.First;
  return Range;
}

void Probe::connect(ArrayRef<Tap> More) {
  for (const Tap &T : More)
    Taps.push_back(
        {T.Late ? &M.Regs[T.From] : &Slots[T.From], T.Keep, T.Against, T.Into});
}

void Probe::beginTrace() {
  Slots = {};
  std::copy_n(M.Regs.begin(), MaxRegisters, Slots.begin());
  Slots[AllOnes] = ~0u;
}

void Probe::willStore(const Instruction &I) {
  const uint32_t Address = addressOf(I);
  for (const Event &E : I.Events)
    if (E.What == LeakEvent::Store) {
      const uint8_t *Bytes = M.memory(Address + E.Offset, I.Width);
      Slots[FirstOverwritten + E.Offset / 4] =
          Bytes ? readBytes(Bytes, I.Width) : 0;
    }
}

/// A device has no bytes but those that are asked of it.
void Probe::noteLoad(const Instruction &I) {
  const uint32_t Address = Slots[LoadAddress] = addressOf(I);
  if (I.Width == 4)
    return;
  const uint8_t *Bytes = M.memory(Address & ~3u, 4);
  Slots[WholeWord] = Bytes ? readBytes(Bytes, 4) : M.Regs[I.Loaded];
}

/// An engine shows only the registers, so the flags count as clear.
void Probe::recompute(const Instruction &I) {
  for (const Operation &Op : I.Operations)
    if (Op.computes() && Op.To >= FirstHidden)
      Slots[Op.To] =
          evaluate(Op.Code, before(Op.A), before(Op.B), before(Op.C));
}

} // namespace maskpass::sim
