//===- Routines.h - Out-of-line gadgets -----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A product is computed two rows at a time: their six words stay in
/// registers while each other share is loaded once for both. With few shares
/// that is straight-line code, and otherwise a loop over a copy on the stack,
/// where one pointer reaches all three arrays.
#ifndef MASKPASS_ROUTINES_H
#define MASKPASS_ROUTINES_H

#include "Machine.h"

#include "maskpass/Gadgets/Gadget.h"

namespace maskpass::thumb {

bool hasRoutine(const Program &P, GadgetCall Call);

std::string routineName(const Program &P, GadgetCall Call);

/// Whether products also have a routine, under the name with PrimedSuffix, that
/// finds one random word for each share in its arguments on the stack.
bool hasPrimedProducts(const Program &P);
constexpr const char *PrimedSuffix = "_primed";

/// The routines for Call, after those that they call.
std::vector<MFunction> buildRoutines(const Program &P, GadgetCall Call);

} // namespace maskpass::thumb

#endif
