//===- Join.h - Makes one path of two -------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_VERIFY_PATHS_JOIN_H
#define MASKPASS_LIB_VERIFY_PATHS_JOIN_H

#include "Search.h"

namespace maskpass::verify {

/// False if they differ in a pointer that is followed later.
bool mayJoin(Search &Run, uint64_t Point, Path &A, Path &B);

/// Makes Kept hold for both, which must just have been cut. Returns false if it
/// did so already. Counts is as for NumberJoin.
bool join(Search &Run, uint64_t Point, Path &Kept, Path &Arriving,
          std::set<SymbolId> *Counts);

/// What holds of a flag that may be either.
bool joinFlag(Flag &Kept, const Flag &Arriving);

} // namespace maskpass::verify

#endif
