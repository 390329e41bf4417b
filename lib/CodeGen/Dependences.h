//===- Dependences.h - What must come before what -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_CODEGEN_DEPENDENCES_H
#define MASKPASS_LIB_CODEGEN_DEPENDENCES_H
#include "maskpass/CodeGen/MachineIR.h"

namespace maskpass::codegen {

/// Whether nothing may be moved across I.
inline bool isBarrier(const MInst &I) {
  return I.Code == MOp::Compare || (I.Code == MOp::Call && !I.Draws);
}

/// The order that a run of instructions without a barrier has to keep.
struct Dependences {
  explicit Dependences(llvm::ArrayRef<MInst> Code);

  /// The instructions in their old order, with a Fence here and there to stand
  /// for many edges.
  std::vector<MInst> Nodes;
  std::vector<llvm::SmallVector<uint32_t, 2>> Before, After;

  uint32_t size() const { return Nodes.size(); }
  /// The instructions in this order, without the fences.
  std::vector<MInst> arrange(llvm::ArrayRef<uint32_t> Order) const;
};

/// Replaces each run of instructions between barriers by what Reorder makes of
/// it. Reorder is also told where in Code the run ends.
std::vector<MInst> reorderRuns(
    llvm::ArrayRef<MInst> Code,
    llvm::function_ref<std::vector<MInst>(llvm::ArrayRef<MInst>, size_t)>
        Reorder);

} // namespace maskpass::codegen

#endif
