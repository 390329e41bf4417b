//===- Core.h - Where a processor core leaks ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A leakage source is a place that holds one word at a time. The value
/// model observes each word, and the transition model also the XOR of two
/// successive words in one source. The emitter, the verifier and the simulator
/// read the same table, so another core is another entry of Cores.
///
/// An instruction whose IT condition fails drives nothing, and a source keeps
/// its word until it is driven again, across branches and calls.
#ifndef MASKPASS_SUPPORT_CORE_H
#define MASKPASS_SUPPORT_CORE_H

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

struct Core {
  std::string_view Name;
  /// Indexed by LeakSource.
  LeakSourceInfo Sources[NumLeakSources];

  constexpr const LeakSourceInfo &operator[](LeakSource S) const {
    return Sources[unsigned(S)];
  }
  constexpr bool has(LeakSource S) const { return (*this)[S].DrivenBy != 0; }
  constexpr bool drives(LeakEvent E, LeakSource S) const {
    return ((*this)[S].DrivenBy & eventSet(E)) != 0;
  }
};

inline constexpr Core CortexM4 = {
    "cortex-m4",
    {{"register_overwrite", "a register", LeakSourceInfo::PerRegister,
      eventSet(LeakEvent::WriteRegister)},
     {"operand_a", "the ALU's first operand port", LeakSourceInfo::Single,
      eventSet(LeakEvent::ReadFirst)},
     {"operand_b", "the ALU's second operand port", LeakSourceInfo::Single,
      eventSet(LeakEvent::ReadSecond)},
     {"alu_result", "the ALU's result", LeakSourceInfo::Single,
      eventSet(LeakEvent::Compute)},
     {"load_load", "the load bus", LeakSourceInfo::Single,
      eventSet(LeakEvent::Load)},
     {"store_store", "the store bus", LeakSourceInfo::Single,
      eventSet(LeakEvent::Store)},
     {"bus", "the common data bus", LeakSourceInfo::Single,
      eventSet(LeakEvent::Load, LeakEvent::Store)},
     {"memory_overwrite", "a memory word", LeakSourceInfo::PerAddress,
      eventSet(LeakEvent::Store)}}};

inline constexpr const Core *Cores[] = {&CortexM4};

/// Null if there is no such core.
constexpr const Core *findCore(std::string_view Name) {
  for (const Core *C : Cores)
    if (C->Name == Name)
      return C;
  return nullptr;
}

} // namespace maskpass

#endif
