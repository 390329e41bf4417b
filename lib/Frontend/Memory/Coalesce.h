//===- Coalesce.h - Fewer and wider loads and stores ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_MEMORY_COALESCE_H
#define MASKPASS_LIB_FRONTEND_MEMORY_COALESCE_H

#include "maskpass/Program/Program.h"

namespace maskpass {

/// Merges narrow accesses into words, and removes repeated and dead ones.
void coalesceAccesses(Program &P, Function &F);

} // namespace maskpass

#endif
