//===- Costs.cpp - What masked code will cost -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "maskpass/Target/Costs.h"
#include "maskpass/Target/Cores.h"

#include <algorithm>

using namespace maskpass;

/// The operations for one pair of shares.
constexpr unsigned IswPair = 6, PiniPair = 10;
/// The read of a polled word that is ready, with the test before it, and the
/// work on the word before, which passes while the generator is busy.
constexpr unsigned ReadyPollCycles = 6, HiddenCycles = 8;
/// mask_random over the runtime's software generator, which takes 44 cycles,
/// with the call, and the store and reload of its word.
constexpr unsigned CalledWordCycles = 55;
/// A word that the pool has to make by ChaCha8.
constexpr unsigned PooledWordCycles = 29;

MaskingCosts::MaskingCosts(const Settings &Options, const Target &Machine)
    : Core(&coreOf(Machine)), Shares(Options.shares()), Rng(Options.Rng),
      RngPeriod(Options.RngPeriod), Budget(Options.CodeBudget),
      Separates(Options.Leakage == Model::Transition), ForSize(Machine.ForSize),
      Weighs(ForSize && !Machine.ForMinSize && !Budget && Shares == 2) {}

unsigned MaskingCosts::randomWordCycles() const {
  if (Rng == RngKind::Polling)
    return std::max(RngPeriod, ReadyPollCycles + HiddenCycles) - HiddenCycles;
  if (Rng == RngKind::Pool)
    return PooledWordCycles;
  return Rng == RngKind::Call ? CalledWordCycles : Core->Cycles.Load;
}

double MaskingCosts::linearCycles() const {
  return Shares * (inRegisters() ? 1 : 1.3);
}

double MaskingCosts::productCycles(bool Pini) const {
  const unsigned Moves = inRegisters() ? 1 : 3;
  const unsigned Separators = Separates && inRegisters() ? 4 : 0;
  return Shares * (inRegisters() ? 1 : 5) +
         pairs() * ((Pini ? PiniPair : IswPair) + Moves + Separators +
                    randomWordCycles());
}

uint64_t MaskingCosts::piniExtraCycles() const {
  return pairs() * (PiniPair - IswPair);
}

/// Each word meets two shares, which may have to be loaded and stored.
uint64_t MaskingCosts::refreshCycles(uint64_t Randoms) const {
  return Randoms * (randomWordCycles() + (inRegisters() ? 2 : 6));
}

/// Tiles save a tenth of the operations, which any wait for words would dwarf.
bool MaskingCosts::tilesProducts() const {
  return Shares > StraightShares && !ForSize && !Budget && Rng == RngKind::Fast;
}

uint64_t MaskingCosts::roundTripCycles() const {
  return Shares * (Core->Cycles.Load + 1);
}

/// Each pass steps a pointer and a counter, and branches.
double MaskingCosts::loopCycles(unsigned Passes) const {
  return 2 + Passes * (3 + Core->Cycles.Refill);
}

/// A store takes one cycle, but ends a run of loads that would overlap.
MaskingCosts::Crossing MaskingCosts::crossingCycles() const {
  const int Load = Core->Cycles.Load, Overlapped = Core->Cycles.OverlappedLoad;
  return {Load, 1 + Load - Overlapped, 1};
}

unsigned MaskingCosts::linearBytes() const {
  return inLine() ? 5 * Shares : 10;
}

unsigned MaskingCosts::productBytes() const {
  return inLine() ? 12 * Shares * Shares : 40;
}

unsigned MaskingCosts::callBytes() const { return rolledBytes(8); }

unsigned MaskingCosts::extraDrawInstructions() const {
  return Rng == RngKind::Fast || Rng == RngKind::Pool ? 0 : 3;
}

uint64_t MaskingCosts::rolledBytes(uint64_t Instructions) const {
  return Instructions * Core->Code.InstructionBytes;
}

uint64_t MaskingCosts::unrolledBytes(uint64_t Instructions) const {
  const uint64_t Bytes = rolledBytes(Instructions);
  return Separates ? Bytes + Bytes / 4 : Bytes;
}

/// Unless the user says otherwise, a small cipher stays within 16 KiB. A large
/// one may grow in proportion, but not towards the size of a chip's flash.
uint64_t MaskingCosts::codeBudget(uint64_t RolledBytes) const {
  constexpr uint64_t KiB = 1024;
  const bool Small = RolledBytes <= 6 * KiB || Core == &UnknownCore;
  const uint64_t Usual = ForSize ? 0
                         : Small ? 15 * KiB
                                 : std::min(4 * RolledBytes, 160 * KiB);
  return std::max<uint64_t>(Budget.value_or(Usual), RolledBytes);
}
