//===- Syntax.h - Disassembly taken apart ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file LLVM does not install its Arm opcode and operand tables, and changes
/// them between releases. The unified syntax that it prints is fixed by Arm, so
/// instructions are classified from that.
#ifndef MASKPASS_LIB_BINARY_ARM_SYNTAX_H
#define MASKPASS_LIB_BINARY_ARM_SYNTAX_H

#include "Decoded.h"

#include "llvm/ADT/StringRef.h"

namespace maskpass::binary::arm {

struct PrintedOperand {
  enum Form : uint8_t { Register, Number, Brackets, List, Other };

  Form Is = Other;
  /// A D register is two. In brackets: the base, then any index.
  llvm::SmallVector<Location, 2> Regs;
  /// The number, or the offset in brackets.
  uint32_t Value = 0;
  ShiftKind Shift = ShiftKind::Lsl;
  uint8_t ShiftAmount = 0;
  /// It is followed by '!'.
  bool Updated = false;
};

struct Syntax {
  /// Without what follows a dot.
  llvm::StringRef Mnemonic;
  llvm::SmallVector<PrintedOperand, 4> Operands;
};

Syntax parseSyntax(llvm::StringRef Text);

/// Fills in I, whose address, size and text are set. False if the operands do
/// not fit the mnemonic.
bool classify(const Syntax &S, Decoded &I);

} // namespace maskpass::binary::arm

#endif
