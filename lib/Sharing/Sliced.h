//===- Sliced.h - Share slicing -------------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_SHARING_SLICED_H
#define MASKPASS_LIB_SHARING_SLICED_H

#include "maskpass/Program/Program.h"

namespace maskpass {

/// Takes P to the shared level with all shares of a bit in one word.
llvm::Error slice(Program &P);

} // namespace maskpass

#endif
