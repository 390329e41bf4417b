//===- Reroll.h - Long runs of loads and stores as loops ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_MEMORY_REROLL_H
#define MASKPASS_LIB_FRONTEND_MEMORY_REROLL_H

#include "maskpass/Program/Program.h"

namespace maskpass {

/// F has no dead code, before and after.
void rerollAccesses(Program &P, Function &F);

} // namespace maskpass

#endif
