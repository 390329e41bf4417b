//===- Assembly.h - Straight-line Arm assembly as operations --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_EVALUATOR_ASSEMBLY_H
#define MASKPASS_LIB_FRONTEND_EVALUATOR_ASSEMBLY_H

#include "Evaluator/Frames.h"

namespace maskpass {

/// The outputs of an asm statement that only computes on its own operands,
/// which Inputs has a word each of. Nothing if it does anything else.
std::optional<Datum> evaluateAssembly(Builder &B, const llvm::CallInst &I,
                                      llvm::ArrayRef<ValueId> Inputs);

} // namespace maskpass

#endif
