//===- Perturb.h - An order of a block that is close to another -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_CODEGEN_PERTURB_H
#define MASKPASS_LIB_CODEGEN_PERTURB_H

#include "maskpass/CodeGen/MachineIR.h"

namespace maskpass::codegen {

/// Code with a few neighbours moved up or down, and whatever has to move with
/// them. Seed says which. The order may also stay as it is.
std::vector<MInst> perturb(llvm::ArrayRef<MInst> Code, uint64_t Seed);

} // namespace maskpass::codegen

#endif
