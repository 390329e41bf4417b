//===- Opaque.h - What the module takes a void pointer field for ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_MARKS_OPAQUE_H
#define MASKPASS_LIB_FRONTEND_MARKS_OPAQUE_H

#include "Module/ModuleFacts.h"

namespace maskpass {

/// A struct with public fields that some code uses the target of Field as.
/// Bytes, unless 0, is its size. Null if none is found; a pointer is followed
/// through variables and calls.
const SourceType *structBehind(const MemberMark &Field, ModuleFacts &Facts,
                               uint64_t Bytes = 0);

} // namespace maskpass

#endif
