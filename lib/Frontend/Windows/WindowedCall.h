//===- WindowedCall.h - The caller's side of windows ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_WINDOWS_WINDOWEDCALL_H
#define MASKPASS_LIB_FRONTEND_WINDOWS_WINDOWEDCALL_H

#include "Evaluator/Frames.h"

namespace maskpass {

/// Calls the function for How's shape, which it raises as far as this call
/// needs. Nothing if the call has no secret, or does not fit any shape.
std::optional<Datum> callThroughWindows(const EvaluatorPart &Base,
                                        const llvm::CallInst &I,
                                        llvm::Function &Callee,
                                        const HelperPlan &How,
                                        llvm::ArrayRef<Datum> Args);

} // namespace maskpass

#endif
