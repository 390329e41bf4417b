//===- FunctionEmitter.h - LLVM IR for one shared function ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_PORTABLE_FUNCTIONEMITTER_H
#define MASKPASS_LIB_PORTABLE_FUNCTIONEMITTER_H
#include "maskpass/Program/Program.h"

namespace llvm {
class Constant;
class Function;
} // namespace llvm

namespace maskpass {

/// What the program's indices stand for in the module.
struct ModuleParts {
  /// Each takes one more parameter: where to note the lowest stack address.
  std::vector<llvm::Function *> Functions;
  std::vector<llvm::Constant *> Symbols, Tables;
};

/// Fills in the body of Parts.Functions[Index].
void emitFunction(const Program &P, unsigned Index, const ModuleParts &Parts);

} // namespace maskpass

#endif
