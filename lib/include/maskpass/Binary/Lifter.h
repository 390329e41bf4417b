//===- Lifter.h - The door to an instruction set --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The verifier and the simulator know an instruction set only through
/// these two classes, and its registers through the core's TargetInfo.
#ifndef MASKPASS_BINARY_LIFTER_H
#define MASKPASS_BINARY_LIFTER_H

#include "maskpass/Binary/Instruction.h"
#include "maskpass/Target/TargetInfo.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <memory>
#include <optional>
#include <string>

namespace maskpass::binary {

class Lifter {
public:
  virtual ~Lifter() = default;

  /// Fails on an undefined encoding, or if Code ends within the instruction.
  /// It may be slow: keep what it returns.
  virtual llvm::Expected<Instruction> lift(llvm::ArrayRef<uint8_t> Code,
                                           uint32_t Address, Mode In) const = 0;
};

/// A function of the C library or of the compiler's runtime.
struct Helper {
  enum Kind : uint8_t {
    /// These write to the address in their first argument.
    Copy,
    Fill,
    Clear,
    /// Two numbers of 64 bits in, and their quotient and remainder out, all in
    /// the first four argument registers.
    Divide,
    DivideSigned,
    /// It may not return, or has a result that is not modelled.
    Unmodelled,
  };

  Kind What;
  /// The arguments that are the size, and the source or the byte to fill with.
  uint8_t Size = 2, Source = 1;
};

class InstructionSet {
public:
  virtual ~InstructionSet() = default;

  virtual llvm::StringRef name() const = 0;
  virtual uint16_t elfMachine() const = 0;
  /// Bits that are set in each pointer to code, and are no part of its address.
  virtual uint32_t codeTag() const = 0;
  virtual std::string registerName(Location Register) const = 0;

  /// Applies a relocation whose addend is in Place, which runs from its address
  /// to the end of the section. False if the type is unknown or the result does
  /// not fit.
  virtual bool relocate(unsigned Type, llvm::MutableArrayRef<uint8_t> Place,
                        uint32_t Address, uint32_t Target) const = 0;
  /// Those that its ABI has beside C's own.
  virtual std::optional<Helper> findHelper(llvm::StringRef Name) const = 0;

  /// Core gives the cycles, and must outlive the result.
  virtual llvm::Expected<std::unique_ptr<Lifter>>
  createLifter(const TargetInfo &Core) const = 0;
};

llvm::ArrayRef<const InstructionSet *> instructionSets();

} // namespace maskpass::binary

#endif
