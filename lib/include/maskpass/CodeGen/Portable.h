//===- Portable.h - LLVM IR for a shared program --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_CODEGEN_PORTABLE_H
#define MASKPASS_CODEGEN_PORTABLE_H

#include "maskpass/Program/Program.h"

namespace llvm {
class Constant;
class Function;
class IRBuilderBase;
class Module;
class Twine;
class Value;
} // namespace llvm

namespace maskpass {

/// Adds P to M as internal functions with value barriers, and returns the
/// entry. Its parameters are i32, or ptr where Wide; it returns i32. Functions
/// take their target attributes from Like. P has no Op::Gadget left.
llvm::Expected<llvm::Function *> emitPortable(const Program &P, llvm::Module &M,
                                              const llvm::Function &Like);

/// The same for the code of a bundle, whose entries are Bodies.
llvm::Expected<std::vector<llvm::Function *>>
emitPortable(const Program &P, llvm::Module &M, const llvm::Function &Like,
             llvm::ArrayRef<unsigned> Bodies);

/// A pure operation of the shared level.
llvm::Value *emitOperation(llvm::IRBuilderBase &B, const Inst &I,
                           llvm::ArrayRef<llvm::Value *> Args);

llvm::Constant *emitTable(const Table &T, llvm::Module &M,
                          const llvm::Twine &Name);

/// A word from the generator that S names. B may end in a new block.
llvm::Value *emitRandomWord(llvm::IRBuilderBase &B, const Settings &S);
/// Under MASK_RNG_POOL, fills so many aligned words at To.
void emitPoolTake(llvm::IRBuilderBase &B, llvm::Value *To, uint32_t Words);

} // namespace maskpass

#endif
