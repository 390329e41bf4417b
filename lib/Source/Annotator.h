//===- Annotator.h - Puts types into the AST as annotations ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_SOURCE_ANNOTATOR_H
#define MASKPASS_LIB_SOURCE_ANNOTATOR_H

#include <functional>
#include <memory>

namespace clang {
class ASTConsumer;
class Decl;
} // namespace clang

namespace maskpass {

/// Must see each declaration before the code generator does. Emit hands that a
/// declaration which the source does not have.
std::unique_ptr<clang::ASTConsumer>
createAnnotator(std::function<void(clang::Decl *)> Emit);

} // namespace maskpass

#endif
