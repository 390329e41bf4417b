//===- HelperChoice.h - Which helpers stay functions ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_HELPERCHOICE_H
#define MASKPASS_LIB_FRONTEND_HELPERCHOICE_H

#include "EntryPlanner.h"

namespace maskpass {

/// Takes entries that have started, all with one goal, and makes functions of
/// the helpers whose copies waste the most code.
void chooseHelpers(llvm::MutableArrayRef<EntryPlanner> Entries);

} // namespace maskpass

#endif
