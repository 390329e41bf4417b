//===- Legalize.h - From any operation to XOR and AND ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The passes of the group `legalize`, in their order. Each keeps the
/// values that the program stores, passes on and returns.
#ifndef MASKPASS_LEGALIZE_LEGALIZE_H
#define MASKPASS_LEGALIZE_LEGALIZE_H

#include "maskpass/Program/Program.h"

namespace maskpass {

/// Finds forms with fewer products for small cones of bitwise operations.
llvm::Error reduceProducts(Program &P);

/// Replaces Or, arithmetic, comparisons and selects on secrets. It may add
/// functions.
llvm::Error lowerArithmetic(Program &P);

/// Replaces each Lookup.
llvm::Error lowerLookups(Program &P);

/// Rebuilds XORs, masks and shifts on secrets where a shorter form exists.
llvm::Error shortenLinearCode(Program &P);

/// Computes independent narrow products in one word, where that is cheaper.
llvm::Error packProducts(Program &P);

/// Under linear masks, lets a product read a word that another has updated.
llvm::Error updateInPlace(Program &P);

/// For share slicing, masks off the bits of a product that are always zero.
llvm::Error dropZeroLanes(Program &P);

/// Refuses whatever is not legal yet.
llvm::Error checkLegal(Program &P);

} // namespace maskpass

#endif
