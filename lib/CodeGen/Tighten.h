//===- Tighten.h - A cheaper order and registers after spilling -----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_CODEGEN_TIGHTEN_H
#define MASKPASS_LIB_CODEGEN_TIGHTEN_H

#include "Assign.h"
#include "WindowSearch.h"

namespace maskpass::codegen {

/// Reorders Block's code, and proposes a register for each result to assign(),
/// which is to be given the same Entry and Hints.
void tighten(const AllocationContext &Context, SpilledBlock &Block,
             const Homes &Entry, const Homes &Hints, SearchEffort How);

} // namespace maskpass::codegen

#endif
