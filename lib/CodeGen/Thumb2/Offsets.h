//===- Offsets.h - A rotation of its own for each share -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file If share 0 meets share 1 rotated by an odd amount, the distance
/// between them depends only on the secret's parity. This is hardening against
/// what the leakage model lacks, and no proof rests on it. Memory keeps the
/// usual layout, so the shares line up again at each load and store.
#ifndef MASKPASS_LIB_CODEGEN_THUMB2_OFFSETS_H
#define MASKPASS_LIB_CODEGEN_THUMB2_OFFSETS_H

#include "maskpass/Program/Program.h"

namespace maskpass::thumb2 {

/// Holds share i of each value rotated left by 5i. F has no share loops.
void offsetShares(Program &P, Function &F);

} // namespace maskpass::thumb2

#endif
