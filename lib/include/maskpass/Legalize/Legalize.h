//===- Legalize.h - From any operation to XOR and AND ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LEGALIZE_LEGALIZE_H
#define MASKPASS_LEGALIZE_LEGALIZE_H

#include "maskpass/Program/Program.h"

namespace maskpass {

/// Takes P from the source level to the legal level.
llvm::Error legalize(Program &P);

} // namespace maskpass

#endif
