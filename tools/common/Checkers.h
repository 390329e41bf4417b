//===- Checkers.h - What the checkers' reports have in common -------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TOOLS_COMMON_CHECKERS_H
#define MASKPASS_TOOLS_COMMON_CHECKERS_H

#include "llvm/Support/JSON.h"

namespace maskpass {

enum ExitStatus : uint8_t { NothingFound, FlawFound, BadInput, Undecided };

/// Names of files and symbols may be any bytes.
inline std::string jsonText(llvm::StringRef Text) {
  return llvm::json::isUTF8(Text) ? Text.str() : llvm::json::fixUTF8(Text);
}

} // namespace maskpass

#endif
