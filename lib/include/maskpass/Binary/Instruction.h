//===- Instruction.h - A lifted instruction -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Its operations say what it does, and its events which words it shows
/// to the core's leakage sources. In Thumb, for example:
///
///   eors r0, r1, r2, ror #8
///
///   operations   C = Move (bit 7 of r2)           events   ReadFirst r1
///                r0 = Xor r1, (r2 rotated by 8)            ReadSecond r2
///                N = Move (bit 31 of r0)                   RegisterOnFirst r1
///                Z = IsZero r0                             RegisterOnSecond r2
///                                                          Compute r0
///                                                          WriteRegister r0
#ifndef MASKPASS_BINARY_INSTRUCTION_H
#define MASKPASS_BINARY_INSTRUCTION_H

#include "maskpass/Binary/Operation.h"
#include "maskpass/Target/Leakage.h"

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"

#include <string>

namespace maskpass::binary {

/// What an instruction's meaning takes from those that ran before it, such as
/// the rest of an IT block. Only its lifter can read it. Code starts in mode 0.
using Mode = uint16_t;

/// A condition on the flags. Bit i of Table is its value when flag k is bit k
/// of i.
struct Predicate {
  static constexpr uint16_t Always = 0xffff;
  uint16_t Table = Always;

  bool isAlways() const { return Table == Always; }
  bool holds(const State &Now) const {
    unsigned Row = 0;
    for (unsigned Flag = 0; Flag < NumFlags; ++Flag)
      Row |= Now[FirstFlag + Flag] << Flag;
    return (Table >> Row & 1) != 0;
  }
  bool reads(unsigned Flag) const {
    constexpr uint16_t RowsWithout[NumFlags] = {0x5555, 0x3333, 0x0f0f, 0x00ff};
    return ((Table ^ Table >> (1 << Flag)) & RowsWithout[Flag]) != 0;
  }
};

/// The word is From & Keep, so that it can be read off the registers before and
/// after the instruction, even if the operations are not modelled. Only a
/// load's address, and the whole word of a narrow load, come from the address
/// instead.
struct Event {
  static constexpr uint8_t Before = 0xff;

  LeakEvent What;
  Location From;
  /// Before, or else the word is read afterwards. That of an event which no
  /// operation implies is then the result of the operation with this number.
  uint8_t Position = Before;
  /// For a store: how far it lies above the instruction's lowest address.
  uint8_t Offset = 0;
  uint32_t Keep = ~0u;
  /// If not, proofs allow for it, but traces have no sample of it.
  bool Sampled = true;

  bool isBefore() const { return Position == Before; }
  /// The verifier takes these from the operations, so no lifter can hide one.
  bool isImplied() const {
    return What == LeakEvent::WriteRegister || What == LeakEvent::Load ||
           What == LeakEvent::Store || What == LeakEvent::LoadAddress ||
           What == LeakEvent::LoadWholeWord;
  }
};

struct Instruction {
  enum Control : uint8_t { Straight, MayBranch, Branches };

  uint32_t Address = 0;
  uint8_t Size = 0;
  Control Flow = Straight;
  /// That in which it was lifted, and that of whatever runs next.
  Mode In = 0, After = 0;
  /// If this fails, it has no operations and no events.
  Predicate Guard;
  bool MovesStack = false, Stores = false;

  /// Before what its neighbours change, and before the refill of a branch.
  uint8_t Cycles = 1;
  /// If so, its guard may depend on a share.
  bool SameTimeIfSkipped = false;
  /// It is a transfer that can overlap with a load before it.
  bool Overlaps = false;
  /// The result of a load that the next instruction can overlap with.
  Location Loaded = NoLocation;
  /// It takes no time straight after an instruction of this size, if not 0.
  uint8_t FoldsAfter = 0;

  /// Their sum is the lowest address of its Load and Store events.
  Operand Base, Index;
  /// How many bytes each of them moves.
  uint8_t Width = 4;
  /// Of a direct branch, whose Text ends with it in hexadecimal; else 0.
  uint32_t Target = 0;

  llvm::SmallVector<Operation, 1> Operations;
  /// In the order of their samples.
  llvm::SmallVector<Event, 6> Events;

  std::string Text;
  /// Its kind in a profile, such as "xor" or "load from stack".
  llvm::StringRef Group = "other";

  uint32_t next() const { return Address + Size; }
};

} // namespace maskpass::binary

#endif
