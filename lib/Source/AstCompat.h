//===- AstCompat.h - What differs between the ASTs of Clang 19 and 22 -----===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_SOURCE_ASTCOMPAT_H
#define MASKPASS_LIB_SOURCE_ASTCOMPAT_H

#include "clang/AST/ASTContext.h"
#include "llvm/Config/llvm-config.h"

namespace maskpass::compat {

inline clang::QualType typeOf(const clang::ASTContext &Context,
                              const clang::RecordDecl &Record) {
#if LLVM_VERSION_MAJOR >= 22
  return Context.getCanonicalTagType(&Record);
#else
  return Context.getRecordType(&Record);
#endif
}

} // namespace maskpass::compat

#endif
