//===- Wording.h - What every form of report says alike -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TOOLS_MASK_CHECK_WORDING_H
#define MASKPASS_TOOLS_MASK_CHECK_WORDING_H

#include "Subject.h"

namespace maskpass::tool {

llvm::StringRef wordFor(Verdict V);
llvm::StringRef wordFor(ProbeModel M);

uint64_t productsOf(const Circuit &C);
std::vector<unsigned> positionsOf(uint64_t Bits);

/// "x{0,5..7}" is the XOR of bits 0, 5, 6 and 7 of x.
std::string termText(const Subject &S, OperandBits Term);
/// The first term is the leak.
std::string equationText(const Subject &S, llvm::ArrayRef<OperandBits> Terms);
std::string suggestion(const Subject &S, const Attack &A);

} // namespace maskpass::tool

#endif
