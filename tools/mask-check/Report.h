//===- Report.h - Findings as text, JSON or a drawing ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TOOLS_MASK_CHECK_REPORT_H
#define MASKPASS_TOOLS_MASK_CHECK_REPORT_H

#include "Finding.h"

#include "llvm/Support/raw_ostream.h"

namespace maskpass::tool {

void printText(llvm::ArrayRef<Finding> Findings, const Request &Asked,
               llvm::StringRef Path, llvm::raw_ostream &OS);
void printJson(llvm::ArrayRef<Finding> Findings, const Request &Asked,
               llvm::raw_ostream &OS);
/// The attacks, for Graphviz.
void printDot(llvm::ArrayRef<Finding> Findings, llvm::raw_ostream &OS);

} // namespace maskpass::tool

#endif
