//===- DryRun.h - A slice as a plain function -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_PLUGIN_DROPIN_DRYRUN_H
#define MASKPASS_LIB_PLUGIN_DROPIN_DRYRUN_H

#include "Ledger.h"

namespace maskpass::dropin {

/// The dry run takes a window for each secret parameter, then the words of the
/// entry's parameters. It sees no secret, and writes only the windows' flags
/// and share 0, which must start as zero. It returns a digest of what the entry
/// would make of its secrets' addresses.
llvm::Function &emitDryRun(Slice &S, llvm::Function &DropIn);

llvm::Value *addressOfSymbol(const AccessTrace &Trace, unsigned Index,
                             llvm::Module &M);

} // namespace maskpass::dropin

#endif
