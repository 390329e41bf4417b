//===- Leakage.h - Where a processor core leaks ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A leakage source is a place that holds one word at a time. The value
/// model observes each word, and the transition model also the XOR of two
/// successive words in one source.
///
/// An instruction whose condition fails drives nothing, and a source keeps its
/// word until it is driven again, across branches and calls.
#ifndef MASKPASS_TARGET_LEAKAGE_H
#define MASKPASS_TARGET_LEAKAGE_H

#include <cstdint>
#include <string_view>

namespace maskpass {

enum class LeakSource : uint8_t {
  Register,
  OperandA,
  OperandB,
  AluResult,
  LoadBus,
  StoreBus,
  CommonBus,
  MemoryWord,
};
constexpr unsigned NumLeakSources = 8;

/// What an instruction does with a word.
enum class LeakEvent : uint8_t {
  /// Any write of a core or floating-point register, also by a load.
  WriteRegister,
  /// The operands of a data-processing instruction, before the barrel shifter;
  /// an immediate is an operand. `op rd, rn, x` reads rn first and x second.
  /// The forms `op rd, x` (also MOVT) and BFI read rd first, and comparisons
  /// read both. MOV, MOVW, MVN, shifts by a constant, REV, RBIT, CLZ,
  /// extensions and UBFX have only a second operand. Loads, stores, branches,
  /// VMOV and NOP have none.
  ReadFirst,
  ReadSecond,
  /// The result of a data-processing instruction, also of a move, and of a
  /// comparison, which then discards it.
  Compute,
  /// Each word transferred, zero-extended, in the order of its addresses.
  Load,
  Store,
};
constexpr unsigned NumLeakEvents = 6;

template <class... Events> constexpr unsigned eventSet(Events... Each) {
  return (0u | ... | (1u << unsigned(Each)));
}

struct LeakSourceInfo {
  /// There is one such source in the core, in each register or at each address.
  enum Scope : uint8_t { Single, PerRegister, PerAddress };

  /// For reports that programs read, and for those that people read.
  std::string_view Key, Description;
  Scope Instances;
  /// The events that put a word into it; none if the core lacks it.
  unsigned DrivenBy;
};

} // namespace maskpass

#endif
