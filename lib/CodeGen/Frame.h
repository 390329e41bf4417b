//===- Frame.h - What a function saves and wipes --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_CODEGEN_FRAME_H
#define MASKPASS_LIB_CODEGEN_FRAME_H

#include "maskpass/CodeGen/InstrInfo.h"

namespace maskpass::codegen {

/// Decides which registers the allocated F saves, and what it wipes before it
/// returns. F.Stack.Below must be known.
void planFrame(MFunction &F, const InstrInfo &Isa, const Settings &Options,
               RegSet Usable);

} // namespace maskpass::codegen

#endif
