//===- Library.h - The definitions that come from a library ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_SOURCE_LIBRARY_H
#define MASKPASS_LIB_SOURCE_LIBRARY_H

#include "llvm/Support/JSON.h"

namespace clang {
class ASTContext;
} // namespace clang

namespace maskpass {

/// The external symbols that an ordinary build may define too: those of the
/// files that neither define an entry nor are the main file around one.
llvm::json::Array librarySymbols(clang::ASTContext &Context);

} // namespace maskpass

#endif
