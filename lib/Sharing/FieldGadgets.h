//===- FieldGadgets.h - Code for the gadgets over a field -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_SHARING_FIELDGADGETS_H
#define MASKPASS_LIB_SHARING_FIELDGADGETS_H

#include "maskpass/Program/Program.h"

namespace maskpass {

/// The Op::Field of a function as outlineFields() makes them; else null.
const Inst *outlinedFieldOperation(const Program &P, const Function &F);

/// The gadget for one operation. Its parameter points to arrays of adjacent
/// shares: the result, then each operand.
Function writeFieldGadget(Program &P, const FieldOperation &Operation,
                          uint32_t Region);

} // namespace maskpass

#endif
