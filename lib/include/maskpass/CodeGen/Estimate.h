//===- Estimate.h - The cycles of a call, without running it --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_CODEGEN_ESTIMATE_H
#define MASKPASS_CODEGEN_ESTIMATE_H

#include "maskpass/CodeGen/InstrInfo.h"

namespace maskpass::codegen {

/// Of P's entry, from the weights of the blocks. A loop of unknown length has a
/// guessed weight, so this only serves to compare two forms of one entry.
double estimateCycles(const Program &P, const InstrInfo &Isa,
                      llvm::ArrayRef<MFunction> Finished);

} // namespace maskpass::codegen

#endif
