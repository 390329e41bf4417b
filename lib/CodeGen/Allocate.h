//===- Allocate.h - Scheduling and register allocation of a function ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_CODEGEN_ALLOCATE_H
#define MASKPASS_LIB_CODEGEN_ALLOCATE_H
#include "maskpass/CodeGen/InstrInfo.h"

namespace maskpass::codegen {

/// Orders each block, puts its values in the Usable registers and in spill
/// words, turns edge arguments into moves and lays the blocks out.
/// An instruction in a block of weight 1 is worth Effort moves of the search.
void allocate(MFunction &F, const InstrInfo &Isa, const Settings &Options,
              RegSet Usable, double Effort);

} // namespace maskpass::codegen

#endif
