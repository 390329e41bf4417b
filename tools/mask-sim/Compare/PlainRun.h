//===- PlainRun.h - Runs the plain code, and watches it -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TOOLS_MASK_SIM_COMPARE_PLAINRUN_H
#define MASKPASS_TOOLS_MASK_SIM_COMPARE_PLAINRUN_H

#include "Emulator.h"
#include "Input.h"

namespace maskpass::sim::compare {

/// A buffer's memory in the plain run.
struct Window {
  /// Bytes that follow a buffer, to show whether it was overrun.
  static constexpr uint32_t Slack = 64;

  /// 0 for a null pointer.
  uint32_t Address = 0;
  uint32_t Bytes = 0;
  /// What is passed: Address, unless it is the end of another buffer.
  uint32_t Passed = 0;
  /// One past the last byte that was read or written.
  uint32_t Touched = 0;
  /// With the slack, except for a global.
  std::vector<uint8_t> Before, After;
};

/// The operands of a decision.
struct Comparison {
  unsigned Site;
  uint32_t Left, Right;
};

/// Two sequences that the code may be testing for equality, as with a tag.
struct Match {
  static constexpr size_t MaxItems = 64;
  /// Words, or bytes if all are small enough.
  std::vector<uint32_t> Left, Right;
  /// How many others had come up before it.
  unsigned Order = 0;
};

struct PlainRun {
  Ending End;
  /// Set if it did something that C leaves undefined, but that may well have
  /// the same effect in both programs. Completes "the code ...".
  std::string Doubt;
  std::vector<Window> Windows;
  /// How often each pair of a site and an outcome came up.
  std::map<std::pair<unsigned, unsigned>, uint32_t> Hits;
  /// For each site, the first, the last and the closest.
  std::vector<Comparison> Comparisons;
  /// By the address of the code that tests them.
  std::map<uint32_t, Match> Matches;

  bool valid() const { return End.How == Ending::Returned; }
};

/// What the runs of one entry have in common.
struct Bench {
  const Programs &Code;
  const Call &C;
  Emulator &Cpu;

  /// Calls Function as often as In says. Slots has an address and a stride for
  /// each passed buffer.
  Ending call(llvm::StringRef Adapter, uint32_t Function,
              llvm::ArrayRef<uint32_t> Slots, const Input &In, uint64_t Budget,
              ProbeHandler OnProbe = nullptr) const;
};

/// Variation chooses all that the input leaves open: the first contents of
/// locals and of the result, the slack, and the words of mask_random.
PlainRun runPlain(const Bench &B, const Input &In, Placement Where,
                  uint64_t Budget, unsigned Variation = 0);

} // namespace maskpass::sim::compare

#endif
