//===- Source.h - Exact C types for the pass ------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file LLVM IR does not say what a pointer points to, nor which fields a
/// struct has. Under -fplugin this library is a Clang plugin, which writes
/// those types into the IR as annotations. Without that flag the pass has Clang
/// parse the source again, and takes over the annotations if the code is the
/// same.
#ifndef MASKPASS_SOURCE_SOURCE_H
#define MASKPASS_SOURCE_SOURCE_H

#include "llvm/ADT/StringRef.h"

namespace llvm {
class Module;
} // namespace llvm

namespace maskpass {

/// Adds the types that M lacks, as far as they can be had with certainty.
/// Plugin is the path of libMaskPass.so, if this code is not a part of that.
void recoverTypes(llvm::Module &M, llvm::StringRef Plugin = "");

} // namespace maskpass

#endif
