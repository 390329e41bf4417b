//===- Relocation.h - The Arm relocations of Cortex-M code ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_BINARY_ARM_RELOCATION_H
#define MASKPASS_LIB_BINARY_ARM_RELOCATION_H

#include "llvm/ADT/ArrayRef.h"

#include <cstdint>

namespace maskpass::binary::arm {

/// Applies a relocation whose addend is in Place, which runs from its address
/// to the end of the section. Target has the Thumb bit if it is a function.
/// False if the type is unknown or the result does not fit.
bool relocate(unsigned Type, llvm::MutableArrayRef<uint8_t> Place,
              uint32_t Address, uint32_t Target);

} // namespace maskpass::binary::arm

#endif
