//===- TargetInfo.h - All that MaskPass knows of a core -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The emitter, the cost model, the verifier and the simulator read one
/// description. Cores.h has the descriptions themselves.
#ifndef MASKPASS_TARGET_TARGETINFO_H
#define MASKPASS_TARGET_TARGETINFO_H

#include "maskpass/Target/Leakage.h"

namespace maskpass {

/// Registers are numbered as in the instruction set. A set has a bit for each.
struct RegisterFile {
  static constexpr unsigned Most = 32;

  unsigned Count;
  /// Those that may hold a value, unless a flag reserves them.
  uint32_t Allocatable;
  /// Floating-point registers of one word. Masked code uses none.
  unsigned Floats;
};

struct CallingConvention {
  static constexpr unsigned MostArguments = 8;

  /// The first words of the arguments go in consecutive registers.
  uint8_t FirstArgument, Arguments, Result;
  uint8_t StackPointer, FramePointer, ReturnAddress;
  /// Holds no argument, and may be overwritten just before a call.
  uint8_t Scratch;
  uint32_t CallerSaved, CalleeSaved;
  /// In bytes, at a call.
  unsigned StackAlignment;
  /// Of the floating-point registers; arguments start at the first.
  uint8_t FloatArguments;
  uint32_t FloatCalleeSaved;
};

/// In cycles, with memory that has no wait states. Any other instruction takes
/// one.
struct Timing {
  /// Of one word. Each further word of the same instruction takes one more.
  unsigned Load;
  /// Straight after another load, whose result it does not need.
  unsigned OverlappedLoad;
  /// At worst.
  unsigned Divide;
  /// What a branch adds when it is taken.
  unsigned Refill;
  /// Before the refill.
  unsigned TableBranch;
  unsigned FloatDivide, FloatMultiplyAdd, FloatMovePair;
};

/// What the instruction set makes of the operations of masked code, on average.
struct Expansion {
  /// Instructions for a constant shift and for a NOT, which a user may absorb.
  double Shift, Not;
  /// What an XOR adds if both its operands are shifted.
  double SecondShift;
  /// Up to this many shares, a product's words all stay in registers.
  unsigned SharesInRegisters;
  /// Beyond this many, they overflow so far that only a routine pays.
  unsigned SharesInLine;
  /// Bytes of an instruction on shares, and of one on public words.
  unsigned InstructionBytes, PublicInstructionBytes;
};

struct TargetInfo {
  std::string_view Name;
  RegisterFile Registers;
  CallingConvention Abi;
  Timing Cycles;
  Expansion Code;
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

} // namespace maskpass

#endif
