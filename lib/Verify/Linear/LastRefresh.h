//===- LastRefresh.h - Outputs that have a random word to themselves ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Ranks lose a refresh whose two shares are stored far apart. Such an
/// output is fresh all the same if no earlier one can have its random word:
///
///   x0 ^= r; store x0
///   y = load from an unknown offset      r is spent here
///   x1 ^= r; store x1                    nothing before x1 has r, so x1 is
///   fresh
#ifndef MASKPASS_LIB_VERIFY_LINEAR_LASTREFRESH_H
#define MASKPASS_LIB_VERIFY_LINEAR_LASTREFRESH_H

#include "../Trace.h"

#include "llvm/ADT/BitVector.h"

namespace maskpass::verify::ranks {

/// Clears the Stale of those outputs.
void acceptLastRefreshes(const Trace &Graph, std::vector<bool> &Stale);

/// The random words that nothing is computed from.
llvm::BitVector unreadRandoms(const Trace &Graph);

} // namespace maskpass::verify::ranks

#endif
