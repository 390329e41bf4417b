//===- Lift.h - From a decoded Thumb instruction to operations ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_BINARY_ARM_LIFT_H
#define MASKPASS_LIB_BINARY_ARM_LIFT_H

#include "Decoded.h"

namespace maskpass::binary::arm {

Instruction liftDecoded(const Decoded &I, Mode In, const Timing &Cycles);

/// Appends the operations of an instruction of class Compute that is not
/// Opaque, and its Compute events.
void liftCompute(const Decoded &I, bool SetsFlags, Instruction &Out);

/// A register, Immediate or NoReg, as I reads it.
Operand sourceOf(const Decoded &I, Location R);

/// Returns the operation's number.
inline uint8_t append(Instruction &Out, Opcode Code, Location To, Operand A,
                      Operand B = {}, Operand C = {}) {
  Out.Operations.push_back({Code, To, 0, A, B, C});
  return Out.Operations.size() - 1;
}

} // namespace maskpass::binary::arm

#endif
