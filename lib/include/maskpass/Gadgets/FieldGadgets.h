//===- FieldGadgets.h - ISW over a field, and CPRR ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Both start each c_i on the diagonal, and then take the pairs i < j of
/// risingRows() with a fresh r:
///
///   ISW   c_i ^= r;  c_j ^= (r ^ a_i b_j) ^ a_j b_i
///   CPRR  c_i ^= r;  c_j ^= r ^ f(a_i ^ s) ^ f(a_j ^ s)
///                             ^ f(a_i ^ s ^ a_j) ^ f(s)
///
/// CPRR (Coron, Prouff, Rivain and Roche, FSE 2013) draws s as well, and goes
/// from left to right.
#ifndef MASKPASS_GADGETS_FIELDGADGETS_H
#define MASKPASS_GADGETS_FIELDGADGETS_H

#include "maskpass/Gadgets/Gadget.h"

namespace maskpass {

enum class FieldGadget : uint8_t { Product, Quadratic };

/// On one share, from the operands to the start of c.
Gadget describeFieldDiagonal(FieldGadget Which);
/// On two shares, from the operands and c to the new c.
Gadget describeFieldPair(FieldGadget Which);
Gadget describeFieldGadget(FieldGadget Which, unsigned Shares);

} // namespace maskpass

#endif
