//===- Bilinear.h - Free SNI of a product, by enumeration -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file If each wire is a sum of randoms and of terms a_i b_j, probes tell
/// only their sums in which the randoms cancel. Going through the sets that
/// have such sums is exact, and reaches 8 shares where the solver reaches 4.
#ifndef MASKPASS_GADGETS_BILINEAR_H
#define MASKPASS_GADGETS_BILINEAR_H

#include "maskpass/Gadgets/Gadget.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace maskpass {

/// Whether G is such a product, on at most 8 shares and 32 randoms, and its
/// output shares are uniform but for their sum.
bool isBilinear(const Gadget &G);

/// Calls Found, until that returns false, with sets of Count internal probes
/// that break free SNI. If smaller sets break nothing, it misses none.
void forEachAttack(const Gadget &G, unsigned Count,
                   llvm::function_ref<bool(llvm::ArrayRef<WireId>)> Found);

} // namespace maskpass

#endif
