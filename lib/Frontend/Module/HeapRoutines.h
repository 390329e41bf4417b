//===- HeapRoutines.h - Plain code around the allocator -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Both are thunks: they take the address of their operands, and leave
/// their result there. Neither loads a share. mask-verify knows them by name.
#ifndef MASKPASS_LIB_FRONTEND_MODULE_HEAPROUTINES_H
#define MASKPASS_LIB_FRONTEND_MODULE_HEAPROUTINES_H

namespace llvm {
class Function;
} // namespace llvm

namespace maskpass {

/// Takes a stride, and gives that many zero bytes for each share, from malloc
/// or calloc, and then the stride again. Failure, or a stride of 0, gives null
/// and 0.
llvm::Function &allocateRoutine(llvm::Function &Allocator, unsigned Shares,
                                const llvm::Function &Like);

/// Takes a block and its stride, zeroes each share and frees it. With no
/// shares it takes a block of public memory, which it only frees.
llvm::Function &releaseRoutine(llvm::Function &Free, unsigned Shares,
                               const llvm::Function &Like);

} // namespace maskpass

#endif
