//===- FrontendCompat.h - How Clang 19 and 22 differ in being run ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_SOURCE_FRONTENDCOMPAT_H
#define MASKPASS_LIB_SOURCE_FRONTENDCOMPAT_H

#include "clang/Frontend/CompilerInstance.h"
#include "llvm/Config/llvm-config.h"

#if LLVM_VERSION_MAJOR >= 22
#include "clang/Driver/CreateInvocationFromArgs.h"
#else
#include "clang/Frontend/Utils.h"
#endif

namespace maskpass::compat {

/// A compiler that counts its errors and prints none.
inline std::unique_ptr<clang::CompilerInstance>
silentCompiler(std::shared_ptr<clang::CompilerInvocation> Invocation) {
#if LLVM_VERSION_MAJOR >= 22
  auto Compiler =
      std::make_unique<clang::CompilerInstance>(std::move(Invocation));
  Compiler->createVirtualFileSystem();
#else
  auto Compiler = std::make_unique<clang::CompilerInstance>();
  Compiler->setInvocation(std::move(Invocation));
#endif
  Compiler->createDiagnostics(new clang::IgnoringDiagConsumer);
  return Compiler;
}

} // namespace maskpass::compat

#endif
