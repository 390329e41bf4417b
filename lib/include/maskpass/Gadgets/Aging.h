//===- Aging.h - Shares whose masks a Toffoli gate uses up ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file After c ^= a & b, share i of the old c and of the new one differ by
/// a_i & b, which leaks. So among Toffoli gates an index says too little, and a
/// word also has a span of time in which its mask is sound.
#ifndef MASKPASS_GADGETS_AGING_H
#define MASKPASS_GADGETS_AGING_H

#include "maskpass/Gadgets/Gadget.h"
#include "maskpass/Program/Exposure.h"

namespace maskpass {

/// Of wire W of the two-share gate whose result has this age.
Exposure wireOfToffoli(const Gadget &G, WireId W, Age Result);

/// Whether the two aged words, of one run of their block, may meet.
bool mayMeet(const Exposure &A, const Exposure &B);

} // namespace maskpass

#endif
