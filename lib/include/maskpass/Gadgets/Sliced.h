//===- Sliced.h - Gadgets on all the shares of a bit at once --------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The parallel product and refresh of Barthe et al., EUROCRYPT 2017.
/// They are written over any Algebra with random(), bitXor(), bitAnd() and
/// rotate(), which moves share i to i + k: over registers for the code, and
/// over vectors of wires for the exact check.
#ifndef MASKPASS_GADGETS_SLICED_H
#define MASKPASS_GADGETS_SLICED_H

#include "maskpass/Gadgets/Gadget.h"

namespace maskpass {

/// NI, and SNI only if slicedProductIsSni().
template <typename Algebra, typename Word>
Word slicedProduct(Algebra &M, const Word &A, const Word &B, unsigned Shares) {
  Word C = M.bitAnd(A, B), R = {};
  const unsigned Steps = Shares / 2;
  for (unsigned J = 1; J <= Steps; ++J) {
    if (J % 2)
      R = M.random();
    C = M.bitXor(C, J % 2 ? R : M.rotate(R, 1));
    C = M.bitXor(C, M.bitAnd(A, M.rotate(B, J)));
    if (2 * J < Shares)
      C = M.bitXor(C, M.bitAnd(B, M.rotate(A, J)));
  }
  return Steps % 2 ? M.bitXor(C, M.rotate(R, 1)) : C;
}

inline bool slicedProductIsSni(unsigned Shares) { return Shares <= 3; }

/// SNI, which takes a pass for every three shares beyond the first.
template <typename Algebra, typename Word>
Word slicedRefresh(Algebra &M, Word A, unsigned Shares) {
  for (unsigned Covered = 1; Covered < Shares; Covered += 3) {
    const Word R = M.random();
    A = M.bitXor(A, R);
    A = M.bitXor(A, M.rotate(R, 1));
  }
  return A;
}

Gadget describeSlicedProduct(unsigned Shares);
Gadget describeSlicedRefresh(unsigned Shares);

} // namespace maskpass

#endif
