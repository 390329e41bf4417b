//===- Candidates.h - What a call through a pointer may reach -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_MODULE_CANDIDATES_H
#define MASKPASS_LIB_FRONTEND_MODULE_CANDIDATES_H

#include "maskpass/Frontend/Marks.h"

#include "llvm/ADT/SmallVector.h"

namespace llvm {
class CallInst;
} // namespace llvm

namespace maskpass {

/// A function that a pointer may hold.
///
/// Firmware may also link an ordinary build of the same source, where a static
/// function has another address. That address is found through the constant
/// tables that both builds export, of which the linker keeps one.
struct Candidate {
  llvm::Function *Callee = nullptr;
  /// Otherwise only code outside the module can have made the pointer.
  bool IsAddressTaken = true;
  /// The exported table, if any, and the offset of each pointer on the way.
  llvm::GlobalVariable *Table = nullptr;
  llvm::SmallVector<uint32_t, 2> Offsets = {};
};

/// The functions of the call's type whose address the module takes or exports.
std::vector<Candidate> candidatesFor(const llvm::CallInst &I, llvm::Module &M,
                                     const Marks &Found);

} // namespace maskpass

#endif
