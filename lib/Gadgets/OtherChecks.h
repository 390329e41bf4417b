//===- OtherChecks.h - For gadgets in which one bit is not the word -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_GADGETS_OTHERCHECKS_H
#define MASKPASS_LIB_GADGETS_OTHERCHECKS_H

#include "maskpass/Gadgets/Check.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace maskpass {

/// NI, SNI or PINI of a gadget with Wire::Times or Wire::Quadratic. What holds
/// does so in every binary field, and for every function (FieldCheck.cpp).
GadgetVerdict checkOverFields(const Gadget &G, Property Claim);

/// Property::Probing or BitProbing of a gadget that only XORs and rotates the
/// shares of one operand (LinearCheck.cpp).
GadgetVerdict checkLinear(const Gadget &G, Property Claim);

/// Whether Test accepts every set of one to Most numbers below Count. Smaller
/// sets come first.
bool allSmallSets(unsigned Count, unsigned Most,
                  llvm::function_ref<bool(llvm::ArrayRef<unsigned>)> Test);

} // namespace maskpass

#endif
