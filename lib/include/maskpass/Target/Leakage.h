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
  PortA,
  PortB,
  OldDestination,
  ResultBus,
  LoadWord,
  StoreWord,
};
constexpr unsigned NumLeakSources = 14;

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
  /// What the destination held, if the core reads it for no use: in Thumb, by
  /// MOVW and by a 32-bit load of one core register without an index.
  ReadDestination,
  /// The registers that are read through each port. An immediate is none. The
  /// first has those of ReadFirst, the base of an address, and then the data of
  /// a store that has an index or moves anything but one core register. The
  /// second has those of ReadSecond, an index, and the data of any other store.
  RegisterOnFirst,
  RegisterOnSecond,
  /// The address of a load, before its data.
  LoadAddress,
  /// As Load, but a narrow one has the whole aligned word of memory.
  LoadWholeWord,
  /// As Store, but a narrow one has the whole register.
  StoreWholeRegister,
};
constexpr unsigned NumLeakEvents = 12;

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
