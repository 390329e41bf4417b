//===- FrameLayout.h - Places the locals that are left in memory ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_MEMORY_FRAMELAYOUT_H
#define MASKPASS_LIB_FRONTEND_MEMORY_FRAMELAYOUT_H

#include "Memory/ObjectTable.h"

namespace maskpass {

/// Gives the locals their places, and each access its region.
void layOutFrame(Workspace &W, ObjectTable &Objects);

} // namespace maskpass

#endif
