//===- Core.h - The description of a core, by its short name --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_SUPPORT_CORE_H
#define MASKPASS_SUPPORT_CORE_H

#include "maskpass/Target/Cores.h"

namespace maskpass {
using Core = TargetInfo;
} // namespace maskpass

#endif
