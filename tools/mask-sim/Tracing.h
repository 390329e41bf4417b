//===- Tracing.h - Traces of the triggered region -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TOOLS_MASK_SIM_TRACING_H
#define MASKPASS_TOOLS_MASK_SIM_TRACING_H

#include "Probe.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace maskpass::sim {

/// Everything that decides what a trace looks like.
struct Experiment {
  const Firmware *Code = nullptr;
  MachineConfig Config;
  LeakModel Model;
  /// See Devices::beginTrace().
  llvm::BitVector LiveDraws;
  bool OnlyUnicorn = false;
};

/// One instruction of the path.
struct Retired {
  const Instruction *What;
  /// Of a load or store, in the first trace.
  uint32_t Address;
  uint8_t Cycles;
  bool Executed;
  TapRange Taps;
};

struct Origin {
  /// Its place in the path.
  uint32_t Step;
  SampleKind Kind;
};

/// The first trace, as Unicorn runs it. All others must take its path.
struct Survey {
  std::vector<Retired> Path;
  std::vector<Tap> Taps;
  std::vector<Origin> Origins;
  std::vector<uint32_t> Words;
  size_t Draws = 0;
  /// What the firmware printed until then.
  std::string Console;
  /// Whether the interpreter gave the same trace.
  bool Interpretable = false;

  const Instruction &instructionOf(size_t Sample) const {
    return *Path[Origins[Sample].Step].What;
  }
};

llvm::Expected<Survey> survey(const Experiment &Setup);

struct Trace {
  /// Counted from reset.
  uint64_t Number;
  unsigned Class;
  llvm::ArrayRef<uint32_t> Words;
};

/// Runs from reset and hands over each of Count traces exactly once, until Take
/// returns false. Gives the instruction where one left the path, or null.
llvm::Expected<const Instruction *>
runTraces(const Experiment &Setup, const Survey &First, uint64_t Seed,
          uint64_t Count, llvm::function_ref<bool(const Trace &)> Take);

} // namespace maskpass::sim

#endif
