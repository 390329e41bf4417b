//===- Sums.h - Words with products that are not finished -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Products with a common factor are merged. Once neither factor has a
/// mask, the product is a new variable. So a gate needs no recogniser. With
/// a = a0 ^ a1 and b = b0 ^ b1, in which the masks cancel:
///
///   c0 ^= a0 & b1          c0 + a0 b1
///   c0 ^= a0 & b0          c0 + a0 b
///   c0 ^= a1 & b0          c0 + a0 b + a1 b0
///   c0 ^= a1 & b1          c0 + a b, which is c0 + s
#ifndef MASKPASS_LIB_VERIFY_LINEAR_SUMS_H
#define MASKPASS_LIB_VERIFY_LINEAR_SUMS_H

#include "Words.h"

namespace maskpass::verify::ranks {

/// How little is known of a word whose bits were forgotten.
enum class Blur : uint8_t {
  None,
  /// It is a function of masks and of the variables of share 1.
  OfMasks,
  /// It was shown harmless on its own.
  Anything,
};

struct Sum {
  Word Linear;
  /// The factors have no constants.
  llvm::SmallVector<std::array<Word, 2>, 0> Products;
  /// If so, the others are empty.
  Blur Blurred = Blur::None;

  static Sum of(Word W) { return {std::move(W), {}, Blur::None}; }
  static Sum blurred(Blur How) { return {{}, {}, How}; }

  bool isLinear() const { return Products.empty() && Blurred == Blur::None; }
  bool isPlain() const { return isLinear() && Linear.masked() == 0; }
  /// As Digest::shares(), of all that it is made of.
  unsigned shares() const;
  /// The bits that have products.
  uint32_t curved() const;

  Sum rotated(int By) const;
  Sum moved(const BitMove &Move) const;
  void add(const Sum &Other);
  /// Adds A & B.
  void addProduct(const Word &A, const Word &B);
  /// Gives new variables to the products whose factors have no masks.
  void simplify(Variables &New);
  void appendWords(llvm::SmallVectorImpl<Word *> &All);
};

/// A word whose bits Which are new variables of those Shares.
Word newWord(uint32_t Which, unsigned Shares, Variables &New);

/// True only if the XOR of the two is independent of the secrets.
bool isHarmless(const Sum &A, const Sum &B = {});

/// True only if A is uniform and independent of B, in the bits where it varies.
bool isUniformBeside(const Sum &A, const Sum &B);

} // namespace maskpass::verify::ranks

#endif
