//===- Compat.h - What differs between LLVM 19 and 22 ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_SUPPORT_COMPAT_H
#define MASKPASS_SUPPORT_COMPAT_H

#include "llvm/Config/llvm-config.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/TargetParser/Triple.h"

#if LLVM_VERSION_MAJOR >= 22
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

namespace maskpass::compat {

/// How the factories of llvm::Target take a triple.
#if LLVM_VERSION_MAJOR >= 22
using TripleArgument = llvm::Triple;
#else
using TripleArgument = llvm::StringRef;
#endif

/// At -Og, clang 22 keeps each variable alive for the debugger with this call.
inline bool isFakeUse(const llvm::Instruction &I) {
  const auto *Call = llvm::dyn_cast<llvm::IntrinsicInst>(&I);
  return Call && Call->getCalledFunction()->getName() == "llvm.fake.use";
}

} // namespace maskpass::compat

#endif
