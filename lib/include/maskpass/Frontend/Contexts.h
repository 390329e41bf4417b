//===- Contexts.h - The layouts that MASK_CONTEXT exports -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_FRONTEND_CONTEXTS_H
#define MASKPASS_FRONTEND_CONTEXTS_H

#include "maskpass/Frontend/Marks.h"

namespace maskpass {

/// Adds a problem for each context whose bytes are not of one sure kind each.
void checkContexts(Marks &Found);

/// Defines the tables that include/maskpass/contexts_impl.h reads.
void defineContextLayouts(llvm::Module &M, const Marks &Found);

} // namespace maskpass

#endif
