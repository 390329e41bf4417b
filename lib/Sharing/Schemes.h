//===- Schemes.h - The schemes beside plain ISW and PINI ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Each starts from the legal program as compose() left it.
#ifndef MASKPASS_LIB_SHARING_SCHEMES_H
#define MASKPASS_LIB_SHARING_SCHEMES_H

#include "Plan.h"

namespace maskpass {

/// Replaces products by those that draw fewer random words, wherever the proof
/// of the program carries over.
void useFewerRandoms(Program &P);

/// Replaces the products that have a pad, and notes the ages in Plans.
void useToffoliGates(Program &P);

/// Takes P to the shared level with all shares of a bit in one word.
llvm::Error slice(Program &P);

} // namespace maskpass

#endif
