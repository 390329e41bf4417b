//===- Rounds.h - Where the rounds of written-out code begin --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_LINEAR_ROUNDS_H
#define MASKPASS_LIB_LINEAR_ROUNDS_H

#include "maskpass/Program/Program.h"

#include "llvm/ADT/BitVector.h"

namespace maskpass::linear {

/// The products of F at which a fresh word is stirred in. The first of each
/// block is one.
llvm::BitVector roundStarts(const Function &F);

} // namespace maskpass::linear

#endif
