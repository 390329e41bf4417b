//===- Graft.h - Takes type notes over from a second parse ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_SOURCE_GRAFT_H
#define MASKPASS_LIB_SOURCE_GRAFT_H

namespace llvm {
class Module;
} // namespace llvm

namespace maskpass {

/// Copies Twin's notes into M, if Twin has M's marks and, for all that the
/// entries can reach, M's instructions. Otherwise M stays as it is. Returns
/// which. M may have been linked from more files than Twin's.
bool graft(const llvm::Module &Twin, llvm::Module &M);

} // namespace maskpass

#endif
