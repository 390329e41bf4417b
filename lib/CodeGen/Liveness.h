//===- Liveness.h - Which values cross which edges ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_CODEGEN_LIVENESS_H
#define MASKPASS_LIB_CODEGEN_LIVENESS_H
#include "maskpass/CodeGen/MachineIR.h"

#include "llvm/ADT/MapVector.h"

namespace maskpass::codegen {

/// For each value that Code reads, the first instruction that does. Those that
/// come after a call count as far away.
using FirstUses = llvm::MapVector<VReg, uint32_t>;
constexpr uint32_t FarAway = 1u << 18;
FirstUses firstUses(const MFunction &F, llvm::ArrayRef<MInst> Code);

struct Liveness {
  explicit Liveness(const MFunction &F);

  /// For each block, without its parameters and without repeatable values.
  std::vector<std::vector<VReg>> LiveIn;
  std::vector<llvm::SmallVector<BlockId, 2>> Predecessors;
  std::vector<FirstUses> Uses;
};

} // namespace maskpass::codegen

#endif
