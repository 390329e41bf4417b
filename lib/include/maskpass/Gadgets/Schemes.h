//===- Schemes.h - The gadgets of the other schemes -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_GADGETS_SCHEMES_H
#define MASKPASS_GADGETS_SCHEMES_H
#include "maskpass/Gadgets/Gadget.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"

namespace maskpass {

/// GadgetKind::Thrifty. A row takes two columns j and k = j - 1 at a time, and
/// ends with ISW's pair if one is left.
Gadget describeThrifty(unsigned Shares);
/// From (a_i, b_i, c_i, a_j, b_j, c_j, a_k, b_k, s_k) to (c_i, c_j), where the
/// random s_k serves its whole column.
Gadget describeThriftyStep();

/// GadgetKind::Frugal.
Gadget describeFrugal(unsigned Shares);
/// Gives the empty product G an output share for each row. A row such as
/// "00 a (b 01 10)" is a sum from left to right, brackets first, in which "ij"
/// is a_i b_j and a letter is a random.
Gadget describeRows(Gadget G, llvm::ArrayRef<llvm::StringRef> Texts);

/// GadgetKind::Toffoli.
Gadget describeToffoli(unsigned Shares);
/// GadgetKind::Recycle. On three shares the masks are rotated apart by these
/// amounts, as in ascon-c: their plain sum and share 0 would give the secret.
Gadget describeRecycle(unsigned Shares, unsigned First = 7,
                       unsigned Second = 13);

/// An NI gadget and an SNI refresh make an SNI gadget.
Gadget thenRefreshed(Gadget G, const Gadget &Refresh);
/// An SNI product is PINI if its second operand is refreshed first.
Gadget onFreshOperand(const Gadget &Product, const Gadget &Refresh);

} // namespace maskpass

#endif
