//===- Toffoli.h - Products without fresh randomness ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The gates of Daemen et al. (CHES 2020) and Gigerl et al. (2023).
///
/// On two shares, c ^= a & b needs no random word if c's mask is a one-time
/// pad: uniform, and independent of all that is used later. What remains live
/// then has the very distribution that ISW would give, so the rest of the
/// program keeps its proof. The pad is that of a word which dies here, or else
/// the mask of a dead product, as a sharing of zero.
///
/// Only masks that arise within the block count: those of its gadgets, and in a
/// loop those of its parameters, which are refreshed on the way in and shown to
/// be independent again on the way round. The number of passes plays no part.
///
/// On three shares the same gates are taken, in rows of five as in chi, with no
/// proof.
#ifndef MASKPASS_TOFFOLI_TOFFOLI_H
#define MASKPASS_TOFFOLI_TOFFOLI_H

#include "maskpass/Program/Program.h"

namespace maskpass {

/// The pass `toffoli`. In a scheme that reuses masks, turns the products that
/// have a pad into Op::Toffoli, and gives the secrets around them their ages.
llvm::Error useToffoliGates(Program &P);

/// On two shares: the first gate of F for which that argument fails, and why.
std::optional<Note> checkPads(const Function &F);

} // namespace maskpass

#endif
