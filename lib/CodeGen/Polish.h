//===- Polish.h - A cheaper order before spilling -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_CODEGEN_POLISH_H
#define MASKPASS_LIB_CODEGEN_POLISH_H

#include "Spill.h"
#include "WindowSearch.h"

namespace maskpass::codegen {

/// Code in an order that is likely to take fewer cycles.
std::vector<MInst> polish(const AllocationContext &Context,
                          llvm::ArrayRef<MInst> Code, const Boundary &Ends,
                          SearchEffort How);

} // namespace maskpass::codegen

#endif
