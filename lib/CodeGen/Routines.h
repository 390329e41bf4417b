//===- Routines.h - Out-of-line gadgets -----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Gadgets/Loops.h says in which order a gadget takes its pairs of
/// shares, and describePair() what it does with each. A routine only adds where
/// the words lie. A product keeps two rows in registers while each other share
/// is loaded once for both. With few shares that is straight-line code, and
/// otherwise a loop over a copy on the stack, where one pointer reaches all
/// three arrays.
#ifndef MASKPASS_LIB_CODEGEN_ROUTINES_H
#define MASKPASS_LIB_CODEGEN_ROUTINES_H

#include "maskpass/CodeGen/InstrInfo.h"

namespace maskpass::codegen {

/// The routines for Call, after those that they call.
std::vector<MFunction> buildRoutines(const Program &P, const InstrInfo &Isa,
                                     GadgetCall Call);

/// Whether products also have a routine, under the name with PrimedSuffix, that
/// finds one random word for each share in its arguments on the stack.
bool hasPrimedProducts(const Program &P);
constexpr const char *PrimedSuffix = "_primed";

/// Keeps a polled generator busy during linear work: a share loop just before
/// a product draws a word in each pass, and calls the primed routine
/// (DrawAhead.cpp).
void drawAhead(MFunction &F, const Program &P, const InstrInfo &Isa);

} // namespace maskpass::codegen

#endif
