//===- Translate.h - Takes a module's entries to the shared level ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_PLUGIN_TRANSLATE_H
#define MASKPASS_LIB_PLUGIN_TRANSLATE_H

#include "EntryGroup.h"

namespace maskpass {

/// Out has room for each of Found's entries. Those that share code also join
/// one of Groups. Returns false once it has reported the refusals.
bool translateAll(llvm::Module &M, Marks &Found, std::vector<MaskedEntry> &Out,
                  std::vector<EntryGroup> &Groups);

} // namespace maskpass

#endif
