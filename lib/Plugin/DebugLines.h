//===- DebugLines.h - Source lines for masked machine code ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_PLUGIN_DEBUGLINES_H
#define MASKPASS_LIB_PLUGIN_DEBUGLINES_H

#include "Plugin.h"

#include "maskpass/CodeGen/Thumb2.h"

namespace maskpass {

/// DWARF, as assembly, that maps one of Code's functions to its source lines.
/// It is the body of Source, or something that this calls.
std::string debugLinesAssembly(const Translation &Code, const FunctionLines &F,
                               const Entry &Source, bool IsBody);

/// Puts the entry on shares on the entry's line, so that `step` goes into it.
void describeWrapper(llvm::Function &Wrapper, const MaskedEntry &E);

} // namespace maskpass

#endif
