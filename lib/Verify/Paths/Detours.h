//===- Detours.h - Choices that need no second path -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Paths can only join between gadgets. These two kinds of choice also
/// occur within them, so both ways are run on the spot and then made one.
#ifndef MASKPASS_LIB_VERIFY_PATHS_DETOURS_H
#define MASKPASS_LIB_VERIFY_PATHS_DETOURS_H

#include "Search.h"

namespace maskpass::verify {

/// At a poll of the generator: runs the passes that fail. The path then stands
/// for any number of those. False if they do more than wait.
bool waitForGenerator(Search &Run, Path &P, SiteId Poll);

/// Runs conditional instructions that only choose between public words, with
/// Question true and false. Gives how many of Ahead it ran; 0 if they do more.
size_t chooseBetweenPublics(Search &Run, Path &P, llvm::ArrayRef<SiteId> Ahead,
                            Condition Question);

} // namespace maskpass::verify

#endif
