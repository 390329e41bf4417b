//===- DialectCheck.h - Whether a source depends on a flag ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TOOLS_MASK_CC_DIALECTCHECK_H
#define MASKPASS_TOOLS_MASK_CC_DIALECTCHECK_H

#include "CompileCommand.h"

namespace maskpass {

/// Refuses each source whose meaning depends on one of Command's flags that
/// have a dialectOf(). Gcc has its flags for the target and the language, those
/// among them. Clang has all that it will compile with.
llvm::Error checkDialects(const CompileCommand &Command, const Words &Gcc,
                          const Words &Clang);

} // namespace maskpass

#endif
