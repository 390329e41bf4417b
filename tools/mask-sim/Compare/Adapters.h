//===- Adapters.h - Functions that take an entry's arguments from memory --===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TOOLS_MASK_SIM_COMPARE_ADAPTERS_H
#define MASKPASS_TOOLS_MASK_SIM_COMPARE_ADAPTERS_H

#include "Call.h"

namespace llvm {
class Function;
} // namespace llvm

namespace maskpass::sim::compare {

/// Defines C's two adapters beside the entry's plain function, and names them
/// in C. LLVM then applies the calling convention, as it does for any caller.
void addAdapters(llvm::Function &Plain, Call &C);

} // namespace maskpass::sim::compare

#endif
