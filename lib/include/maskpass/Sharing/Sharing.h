//===- Sharing.h - From secrets to shares ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_SHARING_SHARING_H
#define MASKPASS_SHARING_SHARING_H
#include "maskpass/Program/Program.h"

namespace maskpass {

/// The pass `outline-fields`. Gives each field operation a function.
llvm::Error outlineFields(Program &P);

/// The pass `share`. Takes the fused P from the legal to the shared level.
llvm::Error share(Program &P);
/// The part of that which sets Signature::Declassifies.
void noteDeclassifying(Program &P);

/// The pass `expand-gadgets`. Turns each Op::Gadget for which the emitter has
/// no routine into a call of a new function.
llvm::Error expandGadgetCalls(Program &P);

} // namespace maskpass

#endif
