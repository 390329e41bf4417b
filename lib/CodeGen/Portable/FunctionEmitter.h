//===- FunctionEmitter.h - LLVM IR for one shared function ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_PORTABLE_FUNCTIONEMITTER_H
#define MASKPASS_LIB_PORTABLE_FUNCTIONEMITTER_H
#include "maskpass/Program/Program.h"

namespace llvm {
class Constant;
class Function;
class LLVMContext;
class StructType;
} // namespace llvm

namespace maskpass {

/// What the program's indices stand for in the module.
struct ModuleParts {
  /// Each takes one more parameter: the address of the call's state.
  std::vector<llvm::Function *> Functions;
  std::vector<llvm::Constant *> Symbols, Tables;
  /// Under MASK_RNG_POOL, gives the next word of that state.
  llvm::Function *Draw = nullptr;
};

/// What the functions have in common during one call of the entry: the lowest
/// stack address so far, and the words that they have taken from the pool.
llvm::StructType *callStateType(llvm::LLVMContext &Context, const Settings &S);
enum : unsigned { WordsLeftField = 1, WordsField };

/// Fills in the body of ModuleParts::Draw.
void emitBufferedDraw(llvm::Function &Draw, const Settings &S);

/// Fills in the body of Parts.Functions[Index].
void emitFunction(const Program &P, unsigned Index, const ModuleParts &Parts);

} // namespace maskpass

#endif
