//===- Separate.h - Public words between harmful pairs --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_CODEGEN_SEPARATE_H
#define MASKPASS_LIB_CODEGEN_SEPARATE_H

#include "Hazards.h"

#include "maskpass/CodeGen/InstrInfo.h"

namespace maskpass::codegen {

/// F is allocated, and its frame resolved. It is an error if two words would
/// still meet, as when the back end's separators miss a source of the core.
llvm::Error separate(MFunction &F, const InstrInfo &Isa,
                     const Settings &Options, RegSet Usable);

/// Code as it would be if nothing were known at its start; for comparing costs.
std::vector<MInst> separateAlone(const MFunction &F, const InstrInfo &Isa,
                                 Hazards &Rules, llvm::ArrayRef<MInst> Code);

} // namespace maskpass::codegen

#endif
