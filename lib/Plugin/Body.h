//===- Body.h - The masked code of an entry, in its module ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_PLUGIN_BODY_H
#define MASKPASS_LIB_PLUGIN_BODY_H

#include "EntryGroup.h"

namespace maskpass {

/// Adds E's code to M with the back end for its target, as a function of words.
/// A checked copy has no source lines, and its names never leave the module.
llvm::Expected<llvm::Function *> emitBody(llvm::Module &M, MaskedEntry &E,
                                          bool IsCheckedCopy = false);
/// The same for all the members at once. emitBody() then finds their code
/// there.
llvm::Error emitBodies(llvm::Module &M, EntryGroup &Group);

} // namespace maskpass

#endif
