//===- Report.h - What a comparison prints --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TOOLS_MASK_SIM_COMPARE_REPORT_H
#define MASKPASS_TOOLS_MASK_SIM_COMPARE_REPORT_H

#include "InputSearch.h"

namespace maskpass::sim::compare {

ExitStatus statusOf(const Findings &Found);

/// "equal", "differs" or "undecided".
llvm::StringRef verdictOf(ExitStatus Status);

void printFindings(llvm::raw_ostream &OS, const Bench &B,
                   const Findings &Found);

llvm::json::Value toJson(const Bench &B, const Findings &Found);

} // namespace maskpass::sim::compare

#endif
