//===- MadeUpCore.h - An instruction set that no chip has -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file It differs from Thumb wherever the verifier could have assumed that:
/// 24 registers named x0 to x23, seven arguments from x8, no flags, no tag on
/// pointers to code, and a leaking result bus in place of operand ports. Each
/// instruction is four bytes: what it does, and three fields.
#ifndef MASKPASS_UNITTESTS_VERIFY_MADEUPCORE_H
#define MASKPASS_UNITTESTS_VERIFY_MADEUPCORE_H

#include "maskpass/Binary/Image.h"

namespace maskpass::test {

enum MadeUpOpcode : uint8_t {
  /// xd = xa ^ xb, xa & xb, xa + xb.
  Xor,
  And,
  Add,
  /// xd = a.
  Set,
  /// xd = the word at xa + b, and back.
  Load,
  Store,
  /// Skips the next instruction if xa is zero.
  Skip,
  /// To x23.
  Return,
};

struct MadeUpInstruction {
  MadeUpOpcode Does;
  uint8_t D = 0, A = 0, B = 0;
};

extern const TargetInfo MadeUpCore;

/// An ELF object in which the function "f" has that code.
binary::Image assemble(llvm::ArrayRef<MadeUpInstruction> Code);

} // namespace maskpass::test

#endif
