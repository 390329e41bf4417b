//===- SmallGadget.h - Tries every set of probes on a small gadget --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_VERIFY_STRUCTURE_SMALLGADGET_H
#define MASKPASS_LIB_VERIFY_STRUCTURE_SMALLGADGET_H

#include "maskpass/Gadgets/Gadget.h"

namespace maskpass::verify {

/// Gadgets of up to this many shares are checked exactly, wire by wire.
constexpr unsigned MaxExactShares = 4;

/// Decides SNI or PINI, in milliseconds and without the compiler's solver. The
/// gadget has at most two operands and eleven randoms, and each AND has a
/// factor that depends on the first of two operands alone.
bool hasProperty(const Gadget &G, Property Claim);

} // namespace maskpass::verify

#endif
