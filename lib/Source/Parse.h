//===- Parse.h - Runs Clang's frontend inside this process ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_SOURCE_PARSE_H
#define MASKPASS_LIB_SOURCE_PARSE_H

#include "llvm/ADT/ArrayRef.h"

#include <memory>
#include <string>

namespace llvm {
class LLVMContext;
class Module;
} // namespace llvm

namespace maskpass {

/// Whether this process has Clang in it, as parse() needs.
bool isInsideClang();

/// The IR, with type notes, of the first input of a clang or `clang -cc1`
/// command. Nothing is printed or written. Null if that input has errors, or is
/// no source in a file that can be read twice.
std::unique_ptr<llvm::Module> parse(llvm::ArrayRef<std::string> Command,
                                    llvm::LLVMContext &Context);

} // namespace maskpass

#endif
