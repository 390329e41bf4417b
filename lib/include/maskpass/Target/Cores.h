//===- Cores.h - The description of each core -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TARGET_CORES_H
#define MASKPASS_TARGET_CORES_H

#include "maskpass/Support/Settings.h"
#include "maskpass/Target/TargetInfo.h"

namespace maskpass {

/// It stands for every core with Thumb-2.
inline constexpr TargetInfo CortexM4 = {
    "cortex-m4",
    {/*Count=*/16, /*Allocatable=*/0x5fff, /*Floats=*/32},
    // The AAPCS.
    {/*FirstArgument=*/0, /*Arguments=*/4, /*Result=*/0, /*StackPointer=*/13,
     /*FramePointer=*/7, /*ReturnAddress=*/14, /*Scratch=*/12,
     /*CallerSaved=*/0x500f, /*CalleeSaved=*/0x0ff0, /*StackAlignment=*/8,
     /*FloatArguments=*/16, /*FloatCalleeSaved=*/0xffff0000},
    {/*Load=*/2, /*OverlappedLoad=*/1, /*Divide=*/12, /*Refill=*/2,
     /*TableBranch=*/2, /*FloatDivide=*/14, /*FloatMultiplyAdd=*/3,
     /*FloatMovePair=*/2},
    {/*Shift=*/0.25, /*Not=*/0.75, /*SecondShift=*/0.75,
     /*SharesInRegisters=*/3, /*SharesInLine=*/4, /*InstructionBytes=*/4,
     /*PublicInstructionBytes=*/3},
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
      eventSet(LeakEvent::Store)},
     {"port_a", "the first register port", LeakSourceInfo::Single,
      eventSet(LeakEvent::RegisterOnFirst)},
     {"port_b", "the second register port", LeakSourceInfo::Single,
      eventSet(LeakEvent::RegisterOnSecond)},
     {"old_destination", "the second register port, with old destinations",
      LeakSourceInfo::Single,
      eventSet(LeakEvent::RegisterOnSecond, LeakEvent::ReadDestination)},
     {"result_bus", "the result bus", LeakSourceInfo::Single,
      eventSet(LeakEvent::Compute, LeakEvent::LoadAddress,
               LeakEvent::StoreWholeRegister)},
     {"load_word", "the load bus, with whole words", LeakSourceInfo::Single,
      eventSet(LeakEvent::LoadWholeWord)},
     {"store_word", "the store bus, with whole registers",
      LeakSourceInfo::Single, eventSet(LeakEvent::StoreWholeRegister)}}};

/// A core whose code LLVM writes. Nothing is known of its registers or of its
/// leakage, and the Cortex-M4's costs are the guess.
inline constexpr TargetInfo UnknownCore = {
    "unknown", {}, {}, CortexM4.Cycles, CortexM4.Code, {}};

inline constexpr const TargetInfo *Cores[] = {&CortexM4};

/// Null if there is no such core.
constexpr const TargetInfo *findCore(std::string_view Name) {
  for (const TargetInfo *Each : Cores)
    if (Each->Name == Name)
      return Each;
  return nullptr;
}

constexpr const TargetInfo &coreOf(const Target &Machine) {
  return Machine.Thumb2 ? CortexM4 : UnknownCore;
}

} // namespace maskpass

#endif
