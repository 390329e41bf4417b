//===- Execute.h - Runs a lifted instruction on concrete words ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_BINARY_EXECUTE_H
#define MASKPASS_BINARY_EXECUTE_H

#include "maskpass/Binary/Instruction.h"

namespace maskpass::binary {

/// Runs the operations of I, whatever its guard. False if one traps or is not
/// modelled, or if Outside refuses it. Outside has these, each giving a bool:
///
///   load(Address, Bytes, uint32_t &Value)      jump(Target)
///   store(Address, Bytes, Value)               hostCall(A, B, uint32_t &Value)
template <class World>
LLVM_ATTRIBUTE_ALWAYS_INLINE bool execute(const Instruction &I, State &Now,
                                          World &Outside) {
  for (const Operation &Op : I.Operations) {
    if (Op.computes()) {
      Now[Op.To] = evaluate(Op, Now);
      continue;
    }
    const uint32_t A = Op.A.in(Now), B = Op.B.in(Now);
    bool Done = false;
    if (Op.Code == Opcode::Load)
      Done = Outside.load(A + B, Op.Bytes, Now[Op.To]);
    else if (Op.Code == Opcode::Store)
      Done = Outside.store(A + B, Op.Bytes, Op.C.in(Now));
    else if (Op.Code == Opcode::Jump)
      Done = Outside.jump(A);
    else if (Op.Code == Opcode::JumpIfZero || Op.Code == Opcode::JumpIfNotZero)
      Done = (B == 0) != (Op.Code == Opcode::JumpIfZero) || Outside.jump(A);
    else if (Op.Code == Opcode::HostCall)
      Done = Outside.hostCall(A, B, Now[Op.To]);
    if (!Done)
      return false;
  }
  return true;
}

} // namespace maskpass::binary

#endif
