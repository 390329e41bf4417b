//===- Rehearsal.h - Runs code that needs no input ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_MODULE_REHEARSAL_H
#define MASKPASS_LIB_FRONTEND_MODULE_REHEARSAL_H

#include "Module/ModuleFacts.h"

namespace maskpass {

/// Code in one function that writes a table.
struct Stretch {
  /// It dominates the writers.
  const llvm::Instruction *Start;
  /// Stores, and calls that are handed the table.
  llvm::SmallPtrSet<const llvm::Instruction *, 8> Writers;
};

/// Runs Code until it can write no more, knowing only constants and that Table
/// holds Before. Gives what Table holds then. Gives nothing if that depends on
/// anything else, or if the table could be read at an unknown index half-way.
std::optional<std::vector<uint8_t>> rehearse(ModuleFacts &Facts,
                                             const Stretch &Code,
                                             const llvm::GlobalVariable &Table,
                                             llvm::ArrayRef<uint8_t> Before,
                                             uint64_t &Fuel);

/// Whether Call is to memcpy, memmove or memset; then the name.
llvm::StringRef bulkCallee(const llvm::CallBase &Call);

} // namespace maskpass

#endif
