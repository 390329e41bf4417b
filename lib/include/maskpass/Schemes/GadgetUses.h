//===- GadgetUses.h - What the passes on gadgets ask of a program ---------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_SCHEMES_GADGETUSES_H
#define MASKPASS_SCHEMES_GADGETUSES_H

#include "maskpass/Program/Program.h"

#include "llvm/ADT/BitVector.h"

#include <array>

namespace maskpass {

/// checkScheme(), and refuses a gadget that P's scheme lacks at P's order.
llvm::Error checkGadgets(Program &P);

/// An estimate of how often each function runs in one call of the entry.
std::vector<double> runsOfEachFunction(const Program &P);

/// The values that an edge or another block uses.
llvm::BitVector escapingValues(const Function &F);

/// For each value, the instruction that alone reads it: once, and in the same
/// run of its block. NoValue for the others.
std::vector<ValueId> soleReaders(const Function &F);

/// For each bit of a result, the bit of the operand that it copies, or -1.
using BitMove = std::array<int, 32>;
/// That of a shift, rotation, swap or AND whose second operand is Amount.
BitMove moveOf(Op Code, uint32_t Amount);

} // namespace maskpass

#endif
