//===- Annotations.h - Clang's annotations, decoded -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_FRONTEND_ANNOTATIONS_H
#define MASKPASS_FRONTEND_ANNOTATIONS_H

#include "maskpass/Frontend/AnnotationTexts.h"
#include "maskpass/Frontend/Marks.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/IntrinsicInst.h"

#include <set>

namespace maskpass {

constexpr llvm::StringLiteral AnnotationTable = "llvm.global.annotations";

/// A row of llvm.global.annotations, or a call of an annotation intrinsic: both
/// have the subject, the text, the file, the line and the arguments.
struct Annotation {
  const llvm::User &Row;

  static std::optional<Annotation> of(const llvm::Instruction &I) {
    const auto *Call = llvm::dyn_cast<llvm::IntrinsicInst>(&I);
    if (Call && (Call->getIntrinsicID() == llvm::Intrinsic::var_annotation ||
                 Call->getIntrinsicID() == llvm::Intrinsic::ptr_annotation))
      return Annotation{I};
    return std::nullopt;
  }

  static llvm::StringRef stringAt(const llvm::Value *V) {
    llvm::StringRef Text;
    llvm::getConstantStringInfo(V, Text);
    return Text;
  }

  llvm::Value *subject() const { return Row.getOperand(0); }
  llvm::StringRef text() const { return stringAt(Row.getOperand(1)); }
  bool isOurs() const { return text().starts_with("maskpass."); }
  bool isTypeNote() const { return text().starts_with(NotePrefix); }

  MarkSite site() const {
    const auto *Line = llvm::dyn_cast<llvm::ConstantInt>(Row.getOperand(3));
    return {stringAt(Row.getOperand(2)).str(),
            Line ? unsigned(Line->getZExtValue()) : 0};
  }

  /// Numbers are given in decimal, and what is neither as "?".
  std::vector<std::string> arguments() const;
};

std::vector<Annotation> globalAnnotations(const llvm::Module &M);
/// Makes these the rows of the module's table.
void setGlobalAnnotations(llvm::Module &M,
                          llvm::ArrayRef<llvm::Constant *> Rows);

/// Where MASK_PUBLIC and the member declarations stand, as "LINE:FILE". Unlike
/// their annotations, this list does not depend on which fields are named.
std::set<std::string> fieldMarkSites(const llvm::Module &M);

} // namespace maskpass

#endif
