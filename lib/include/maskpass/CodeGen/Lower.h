//===- Lower.h - From selected instructions to finished code --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_CODEGEN_LOWER_H
#define MASKPASS_CODEGEN_LOWER_H

#include "maskpass/CodeGen/InstrInfo.h"

namespace maskpass::codegen {

struct Lowered {
  /// The entry, and what it calls.
  std::vector<MFunction> Functions;
  /// The deepest the stack gets, without what plain callees take.
  uint32_t StackBytes = 0;
};

/// The call of the routine for Gadget, still without its arguments.
CallSite routineCall(const Program &P, GadgetCall Gadget);

/// Selected has P's functions, the entry first. This adds the routines that
/// they call. Then it schedules each function, allocates the Usable registers,
/// lays out the frame and separates the shares.
llvm::Expected<Lowered> lower(const Program &P, const InstrInfo &Isa,
                              std::vector<MFunction> Selected, RegSet Usable);

} // namespace maskpass::codegen

#endif
