//===- Polish.h - Local search for a cheaper order ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_CODEGEN_POLISH_H
#define MASKPASS_LIB_CODEGEN_POLISH_H

#include "Spill.h"

namespace maskpass::codegen {

struct PolishEffort {
  unsigned MovesPerInstruction;
  unsigned Seed;
};

/// Code in an order that is likely to take fewer cycles.
std::vector<MInst> polish(const AllocationContext &Context,
                          llvm::ArrayRef<MInst> Code, const Boundary &Ends,
                          PolishEffort How);

} // namespace maskpass::codegen

#endif
