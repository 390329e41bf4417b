//===- Linear.h - Two shares, of which one never depends on a secret ------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Share 1 of every value is a linear function of random words. A gate
/// c ^= a & b adds its four products to share 0 of c, one after the other, and
/// leaves share 1 alone. The mask of c hides them, so it draws no word.
///
/// A value is *plain* if it is a sharewise function of memory and of refreshed
/// values, as under ISW. Its masks may be a caller's, which may be zero, so
/// they never count towards a rank. Only the words of Op::Draw do. The rules
/// are:
///
///   a word     Where the drawn words cancel in a sum of its bits, no product
///              is left, nor both shares of plain values.
///   a gate     Nothing is left in such a sum of an operand's bits, and
///              rank [a; b; c] = rank a + rank b + 32.
///   a join     Each parameter is plain, or its mask has rank 32 beside those
///              of the others and of all that stays live.
///   an unknown map, such as a shift by a variable, takes plain operands.
///   memory     holds plain values, and an output has a refresh of its own. But
///              the last outputs need only have full rank together.
///
/// Words.h has the rule for transitions.
#ifndef MASKPASS_LINEAR_LINEAR_H
#define MASKPASS_LINEAR_LINEAR_H

#include "maskpass/Program/Program.h"

#include "llvm/ADT/BitVector.h"

namespace maskpass::linear {

/// The pass `choose-masks`. Turns each product into a gate, and remasks
/// wherever a rule would be broken. Sets Program::Composed.
llvm::Error chooseMasks(Program &P);

/// The first place where P breaks a rule, if any. It trusts no choice of
/// chooseMasks().
std::optional<Note> checkRanks(const Program &P);

/// The plain values of F; public ones count as plain. Parameters are plain if
/// all their arguments are, or if they are among Declared.
llvm::BitVector plainValues(const Function &F,
                            llvm::ArrayRef<ValueId> Declared = {});

} // namespace maskpass::linear

#endif
