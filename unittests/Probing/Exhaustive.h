//===- Exhaustive.h - Probes a really masked circuit in every way ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_UNITTESTS_PROBING_EXHAUSTIVE_H
#define MASKPASS_UNITTESTS_PROBING_EXHAUSTIVE_H

#include "maskpass/Probing/Checker.h"

namespace maskpass::test {

/// Secret and random bits of the masked circuit. The cost doubles with each.
unsigned maskedBits(const Circuit &C, unsigned Shares);

/// Masks C with the compiler's own gadgets, and says whether the exact joint
/// distribution of any Shares - 1 probes depends on the secrets. For 2 or 3
/// shares.
bool leaks(const Circuit &C, unsigned Shares, ProbeModel Model);

} // namespace maskpass::test

#endif
