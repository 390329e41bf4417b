//===- Costs.h - What masked code will cost -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The one cost model of the stages that have no machine code yet. They
/// use it only to choose between correct programs, so a wrong figure costs time
/// or space, and never security.
#ifndef MASKPASS_TARGET_COSTS_H
#define MASKPASS_TARGET_COSTS_H

#include "maskpass/Support/Settings.h"
#include "maskpass/Target/TargetInfo.h"

namespace maskpass {

class MaskingCosts {
public:
  MaskingCosts(const Settings &Options, const Target &Machine);

  const Expansion &expansion() const { return Core->Code; }

  /// What one more word adds to a run.
  unsigned randomWordCycles() const;
  /// One operation on every share.
  double linearCycles() const;
  /// By ISW, or by PINI1.
  double productCycles(bool Pini) const;
  /// What PINI1 takes beyond ISW.
  uint64_t piniExtraCycles() const;
  /// Of a refresh that draws so many words.
  uint64_t refreshCycles(uint64_t Randoms) const;
  /// Up to this many shares, ISW's routine has no loop.
  static constexpr unsigned StraightShares = 16;
  /// Whether beyond that it works in tiles, which is faster and larger.
  bool tilesProducts() const;
  /// To load a secret word and store it again.
  uint64_t roundTripCycles() const;

  /// What a loop over the shares takes beyond its body.
  double loopCycles(unsigned Passes) const;
  /// What each share pays for a word that one region leaves to a later one.
  struct Crossing {
    int Load, Store;
    /// For the room that it takes meanwhile.
    int Keep;
  };
  Crossing crossingCycles() const;

  /// Of an operation on a secret, written out or as a loop or call.
  unsigned linearBytes() const;
  unsigned productBytes() const;
  /// With its arguments, and the saving of what is in the registers.
  unsigned callBytes() const;

  /// Beyond its body.
  static constexpr unsigned ShareLoopInstructions = 5;
  static constexpr unsigned GadgetCallInstructions = 4;
  /// What drawing a word takes beyond one instruction.
  unsigned extraDrawInstructions() const;
  /// Of code that loops over the shares, and of code that is unrolled over
  /// them, where different shares need separators.
  uint64_t rolledBytes(uint64_t Instructions) const;
  uint64_t unrolledBytes(uint64_t Instructions) const;
  /// Whether the goal is small code that is still fast: a block is then
  /// unrolled if the cycles that it saves are worth its bytes.
  bool weighsUnrolling() const { return Weighs; }
  /// At -Os, a hundredth of the bytes is worth so many hundredths of the
  /// cycles.
  static constexpr double ByteWorth = 2;
  /// The cycles of a loop over two shares, over those of its body written out.
  static constexpr double RolledSlowdown = 3;
  /// How far unrolling may grow an entry of so many bytes. At least that.
  uint64_t codeBudget(uint64_t RolledBytes) const;

private:
  bool inRegisters() const { return Shares <= Core->Code.SharesInRegisters; }
  bool inLine() const { return Shares <= Core->Code.SharesInLine; }
  unsigned pairs() const { return Shares * (Shares - 1) / 2; }

  const TargetInfo *Core;
  unsigned Shares;
  RngKind Rng;
  unsigned RngPeriod;
  std::optional<uint32_t> Budget;
  bool Separates, ForSize, Weighs;
};

} // namespace maskpass

#endif
