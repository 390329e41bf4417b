//===- LibrarySymbols.h - Linking beside a library's own build ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_PLUGIN_LIBRARYSYMBOLS_H
#define MASKPASS_LIB_PLUGIN_LIBRARYSYMBOLS_H

#include "Plugin.h"

namespace maskpass {

/// Makes weak what M defines only because a library's source is masked with the
/// entries. M still has its marks, and Reached are the functions they reach.
void yieldLibrarySymbols(llvm::Module &M, const Marks &Found,
                         llvm::ArrayRef<MaskedEntry> Entries,
                         const llvm::DenseSet<llvm::Function *> &Reached);

} // namespace maskpass

#endif
