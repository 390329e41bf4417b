//===- Passes.h - The steps of legalization -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file In the order in which legalize() takes them. Each keeps the values
/// that the function stores, passes on and returns.
#ifndef MASKPASS_LIB_LEGALIZE_PASSES_H
#define MASKPASS_LIB_LEGALIZE_PASSES_H

#include "TableLowering.h"

namespace maskpass {

/// Finds forms with fewer products for small cones of bitwise operations.
void reduceProducts(Program &P, Function &F);

/// Replaces Or, arithmetic, comparisons and selects on secrets. It may add
/// functions.
void lowerArithmetic(Program &P, const CostModel &Cost);

/// Replaces each Lookup.
llvm::Error lowerLookups(Program &P, Function &F, TableLowering &Method);

/// Rebuilds XORs, masks and shifts on secrets where a shorter form exists.
void shortenLinearCode(Program &P, Function &F, const CostModel &Cost);

/// Computes independent narrow products in one word, where that is cheaper.
void packProducts(Program &P, Function &F, const CostModel &Cost);

} // namespace maskpass

#endif
