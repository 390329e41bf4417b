//===- NameList.h - Expands the arrays and ranges of a declaration --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_CIRCUIT_NAMELIST_H
#define MASKPASS_LIB_CIRCUIT_NAMELIST_H

#include "Statements.h"

#include "llvm/ADT/STLFunctionalExtras.h"

namespace maskpass::circuit_file {

using NameVisitor = llvm::function_ref<llvm::Error(const std::string &)>;

/// Visits the names after the keyword: `a`, `k[15][4]`, `t[2..5]` and
/// `x1 ... x12`. A token for which IsPlain holds is one name, brackets and all.
llvm::Error forEachName(const Statements &In, const CircuitLimits &Limits,
                        llvm::function_ref<bool(llvm::StringRef)> IsPlain,
                        NameVisitor Visit);

} // namespace maskpass::circuit_file

#endif
