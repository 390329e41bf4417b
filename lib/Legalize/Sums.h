//===- Sums.h - Sums and products of several words ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_LEGALIZE_SUMS_H
#define MASKPASS_LIB_LEGALIZE_SUMS_H

#include "Subroutines.h"

namespace maskpass {

/// Value * Factor, modulo 2^32.
struct Addend {
  ValueId Value;
  uint32_t Factor = 1;
};
using Addends = llvm::SmallVector<Addend, 4>;

/// Builds the Demanded bits of a sum. If no carry can arise the code is linear.
/// Otherwise carry-save steps leave two words for one adder, which is only as
/// wide as the sum's range.
ValueId lowerSum(Circuits &Large, const Addends &Terms, uint32_t Demanded);

/// The same sum in as few addends as is cheap, for further sums to share.
Addends shortenSum(Circuits &Large, const Addends &Terms, uint32_t Demanded);

/// X * Y as a sum.
Addends partialProducts(Builder &B, ValueId X, ValueId Y);

/// The unsigned 64-bit product. Without NeedsLow, Low is NoValue.
WideWord wideProduct(Circuits &Large, ValueId X, ValueId Y, bool NeedsLow);

/// The sum of Words modulo 2^32, and carries (each 0 or 1) that add up to the
/// rest. There are fewer carries than words.
ValueId sumWithOverflow(Circuits &Large, llvm::ArrayRef<ValueId> Words,
                        bool NeedsSum,
                        llvm::SmallVectorImpl<ValueId> &Overflow);

} // namespace maskpass

#endif
