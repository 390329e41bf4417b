//===- Witness.h - Turns a leak into a small explanation ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_PROBING_WITNESS_H
#define MASKPASS_LIB_PROBING_WITNESS_H

#include "Operands.h"

namespace maskpass::probing {

/// The attack on Leak through Hits, with products that it does not need left
/// out.
Attack explain(const OperandTable &Table, Vector Leak,
               llvm::ArrayRef<OperandId> Hits, Budget &Work);

} // namespace maskpass::probing

#endif
