//===- Masks.h - Changes of variables that take masks away ----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Words that go where they cannot be followed, into memory or through a
/// function that is not known, must not depend on masks. Their masks are spent:
/// a uniform word may be added to the variables of either share, once to each.
/// With a secret s, spending m ^ r gives
///
///   s ^ m ^ r      becomes    d, a new variable of share 0
///   m ^ r                     c, a new variable of share 1
///   r                         m ^ c
///   m                         m
///
/// The newest mask is the one to go, so that a refresh costs no other word any.
/// In all these, Held must have every word that will be used again.
#ifndef MASKPASS_LIB_VERIFY_LINEAR_MASKS_H
#define MASKPASS_LIB_VERIFY_LINEAR_MASKS_H

#include "Words.h"

#include "llvm/ADT/DenseSet.h"

namespace maskpass::verify::ranks {

/// Spends the masks of those bits, and their sums. The first bits in Held that
/// lose all their masks become the new variables. Uniform, if given, gets the
/// Digest::Rest of those that are not of share 0: they are jointly uniform, and
/// independent of the older ones.
void spend(llvm::ArrayRef<Bit> Spent, llvm::ArrayRef<Word *> Held,
           Variables &New, llvm::DenseSet<uint64_t> *Uniform = nullptr);

/// Adds to the masks of those bits whatever else the bits have, so that as many
/// as can be are masks alone. Other words take on what they lose.
void absorb(llvm::ArrayRef<Bit> Taken, llvm::ArrayRef<Word *> Held);

/// Writes the words in as few masks as they need, and returns how many.
unsigned renumberMasks(llvm::ArrayRef<Word *> Held);

/// Those of its bits that have masks.
void appendMaskedBits(const Word &W, std::vector<Bit> &All);

} // namespace maskpass::verify::ranks

#endif
