//===- FromGcc.h - The clang flags that match a gcc command ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TOOLS_MASK_CC_FROMGCC_H
#define MASKPASS_TOOLS_MASK_CC_FROMGCC_H

#include "CompileCommand.h"

namespace maskpass {

/// Flags with which Clang compiles for the same CPU, ABI, integer types and C
/// library as Command's gcc does. gcc is asked, since its defaults are set when
/// it is built. A flag that clang cannot honour is an error, unless it is known
/// to be harmless or the sources do not depend on it.
llvm::Expected<Words> flagsFromGcc(const CompileCommand &Command,
                                   const std::string &Clang);

} // namespace maskpass

#endif
