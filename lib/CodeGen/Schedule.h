//===- Schedule.h - Orders for the instructions of a block ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file No one heuristic suits every cipher, so the allocator tries several
/// orders and keeps the one with the fewest cycles.
#ifndef MASKPASS_LIB_CODEGEN_SCHEDULE_H
#define MASKPASS_LIB_CODEGEN_SCHEDULE_H

#include "Hazards.h"

namespace maskpass::codegen {

/// An order works towards one goal after another, computing operands only when
/// they are needed, and on the way finishes whatever frees a register.
struct Strategy {
  enum Goal : uint8_t {
    EachInstruction,
    GadgetsThenResults,
    Results,
  };
  Goal Goals = EachInstruction;
  /// Results are finished one share after the other.
  bool ByShare = false;
  /// For how many instructions a value is expected to keep its register. With
  /// 0 nothing is finished on the way.
  unsigned Lifetime = 0;
};

/// The most promising first.
llvm::ArrayRef<Strategy> strategies();

std::vector<MInst> schedule(const MFunction &F, llvm::ArrayRef<MInst> Code,
                            llvm::function_ref<bool(VReg)> LivesOn,
                            Strategy How);

/// Every register is saved and cleared before the generator is called, so this
/// brings its calls together.
void batchDraws(std::vector<MInst> &Code);

} // namespace maskpass::codegen

#endif
