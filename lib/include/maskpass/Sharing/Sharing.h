//===- Sharing.h - From secrets to shares ---------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_SHARING_SHARING_H
#define MASKPASS_SHARING_SHARING_H
#include "maskpass/Gadgets/Gadget.h"
#include "maskpass/Program/Program.h"
#include "maskpass/Schemes/Scheme.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace maskpass {

/// Takes P from the legal level, with its refreshes, to the shared level.
llvm::Error share(Program &P);

/// Turns each Op::Gadget that the emitter does not keep into a call of a new
/// function.
void expandGadgets(Program &P,
                   llvm::function_ref<bool(GadgetCall)> Keep = nullptr);

} // namespace maskpass

#endif
