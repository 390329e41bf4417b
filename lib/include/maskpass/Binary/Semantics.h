//===- Semantics.h - What the integer instructions compute ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_BINARY_SEMANTICS_H
#define MASKPASS_BINARY_SEMANTICS_H

#include "maskpass/Binary/Instruction.h"

namespace maskpass::binary {

struct StatusFlags {
  bool N = false, Z = false, C = false, V = false;

  bool satisfy(Condition Test) const;
};

/// The values of an instruction's Sources and Addend. The long accumulating
/// multiplications take their accumulator's low word as C and high word as D.
struct Operands {
  uint32_t A = 0, B = 0, C = 0, D = 0;
};

struct Outcome {
  /// For Written[0] and Written[1]. A comparison has a Low too.
  uint32_t Low = 0, High = 0;
  /// The flags afterwards, if the instruction sets them.
  StatusFlags Flags;
};

/// Runs an instruction of class Compute that is not Opaque.
Outcome compute(const Instruction &I, const Operands &In, StatusFlags Before);

} // namespace maskpass::binary

#endif
