//===- Coverage.h - What a verdict is about -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_VERIFY_COVERAGE_H
#define MASKPASS_LIB_VERIFY_COVERAGE_H

#include "Paths/Search.h"

namespace maskpass::verify {

/// Fills in the arguments, memory and code that the search covered, and what it
/// took for granted. Result has its Outcome.
void describeCoverage(Search &Run, Report &Result);

} // namespace maskpass::verify

#endif
