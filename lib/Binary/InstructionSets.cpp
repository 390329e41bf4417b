//===- InstructionSets.cpp - Those whose files can be read ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "maskpass/Binary/Arm.h"
#include "maskpass/Binary/Lifter.h"

namespace maskpass::binary {

llvm::ArrayRef<const InstructionSet *> instructionSets() {
  static const InstructionSet *const All[] = {&arm::thumb()};
  return All;
}

} // namespace maskpass::binary
