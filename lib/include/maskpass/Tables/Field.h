//===- Field.h - Arithmetic in GF(2^n) ------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TABLES_FIELD_H
#define MASKPASS_TABLES_FIELD_H

#include "maskpass/Tables/TruthTable.h"

namespace maskpass {

/// Polynomials over GF(2) modulo a fixed one of degree Bits, from 1 to 8. With
/// 8 bits it is the field of AES.
class Field {
public:
  explicit Field(unsigned Bits);

  unsigned Bits, Modulus;
  unsigned size() const { return 1 << Bits; }

  unsigned times(unsigned A, unsigned B) const {
    return A && B ? Powers[Logarithms[A] + Logarithms[B]] : 0;
  }
  unsigned power(unsigned A, unsigned Exponent) const;
  /// 0 for 0.
  unsigned inverse(unsigned A) const { return A ? power(A, size() - 2) : 0; }

  /// Of a generator, twice round, so that a sum of logarithms is an index.
  std::vector<uint32_t> Powers, Logarithms;
};

/// The table of the linear map with these images of the unit vectors.
std::vector<uint32_t> linearMap(llvm::ArrayRef<uint32_t> Images);

/// Functions that are affine in 1 / Into[x ^ Offset], in GF(256).
struct InversionForm {
  unsigned Offset;
  /// A linear bijection.
  std::vector<uint32_t> Into;
};

/// Up to Limit such forms for functions of eight bits, which must determine
/// the index between them; none if they are not of this kind.
std::vector<InversionForm>
recogniseInversion(llvm::ArrayRef<TruthTable> Functions, unsigned Limit);

} // namespace maskpass

#endif
