//===- ToyEmulator.h - Runs finished code for the made-up core ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file It sees only real registers and offsets, and has the core's wiring
/// built in. So it believes neither the labels nor InstrInfo::drives().
#ifndef MASKPASS_UNITTESTS_CODEGEN_TOYEMULATOR_H
#define MASKPASS_UNITTESTS_CODEGEN_TOYEMULATOR_H

#include "ToyCore.h"

#include "maskpass/CodeGen/Lower.h"

#include "llvm/ADT/DenseMap.h"

#include <random>

namespace maskpass::toy {

/// The generator's registers. It is always ready.
constexpr uint32_t RngData = 0x40000000, RngStatus = 0x40000004;

class ToyEmulator {
public:
  ToyEmulator(const Lowered &Code, unsigned Seed) : Code(Code), Random(Seed) {}

  /// Calls the entry, and returns its result.
  uint32_t run(llvm::ArrayRef<uint32_t> Arguments);

  llvm::DenseMap<uint32_t, uint32_t> Memory;
  /// The XOR of the old and the new word, at each write of a leakage source.
  std::vector<uint32_t> Transitions;
  /// The registers that instructions wrote.
  RegSet Written = 0;

private:
  void put(uint32_t &Source, uint32_t Word);
  void write(Reg R, uint32_t Word);
  uint32_t compute(const MFunction &F, const MInst &I) const;
  void execute(const MFunction &F, const MInst &I);
  void call(const MFunction &F);

  const Lowered &Code;
  std::mt19937 Random;
  uint32_t Regs[32] = {};
  uint32_t FirstPort = 0, SecondPort = 0, ResultBus = 0, StoreBus = 0;
  bool Taken = false;
};

} // namespace maskpass::toy

#endif
