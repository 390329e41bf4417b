//===- Joins.h - One join for a chain of else-ifs -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_EVALUATOR_JOINS_H
#define MASKPASS_LIB_FRONTEND_EVALUATOR_JOINS_H

#include "maskpass/Program/Program.h"

namespace maskpass {

/// Skips the joins that only hand their parameters to a later one. F has no
/// dead code, before and after.
void mergeJoins(Function &F);

} // namespace maskpass

#endif
