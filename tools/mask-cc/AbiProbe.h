//===- AbiProbe.h - Compares what two compilers make of C -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TOOLS_MASK_CC_ABIPROBE_H
#define MASKPASS_TOOLS_MASK_CC_ABIPROBE_H

#include "Process.h"

namespace maskpass {

/// The assembly that Compiler writes for a table of sizes, signs and features.
llvm::Expected<std::string> probeAbi(const Words &Compiler,
                                     const std::string &Language);

/// An error that names the first difference between two such tables.
llvm::Error compareAbis(llvm::StringRef OfGcc, llvm::StringRef OfClang);

} // namespace maskpass

#endif
