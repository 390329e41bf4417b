//===- OneTimePad.h - A mask that takes up the products it hides ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A uniform word stays so when a function of other words is added to it.
/// So the whole of share 1 can take the place of its mask m, and both shares
/// are linear again. With a = a0 ^ a1, for a Toffoli gate:
///
///                       before               after
///   share 1             m + a1 b             m
///   share 0             m + s + a0 b         m + s + a b
///   the old share 1     m                    m + a1 b
///
/// The same goes for the random word of an ISW or a PINI product. The latter
/// also has m as a factor, but beside its own a1, and a1 (a1 b) is a1 b.
#ifndef MASKPASS_LIB_VERIFY_LINEAR_ONETIMEPAD_H
#define MASKPASS_LIB_VERIFY_LINEAR_ONETIMEPAD_H

#include "Sums.h"

#include "maskpass/Support/GF2.h"

namespace maskpass::verify::ranks {

class OneTimePad {
public:
  /// Share 0 goes with share 1 when that is rotated right so far. It is valid
  /// until masks are spent or renumbered.
  OneTimePad(Sum &Zero, Sum &One, int Rotation);

  /// Whether it hides all their products, and none of their factors has it.
  /// That may only show once the masks of share 1 are numbered first.
  bool fits() const;
  bool isIn(const Sum &S) const;

  /// It must fit, and Others must have all other sums that it is in. Those that
  /// cannot be written in the new mask are blurred. False, with no change, if
  /// the two are no sharing.
  bool use(llvm::ArrayRef<Sum *> Others, Variables &New);

private:
  bool isIn(const Word &W) const;
  bool isInAFactor(const Sum &S) const;
  /// How the pad's bits were moved into W, if by one masked rotation.
  std::optional<BitMove> moveInto(const Word &W) const;
  /// S, if the old pad is the new one plus Change.
  std::optional<Sum> substitute(const Sum &S, const Sum &Change) const;

  Sum &Zero, &One;
  const int Rotation;
  /// A tag has the bits of share 1 that the row adds up.
  gf2::Echelon<llvm::BitVector, gf2::Pivot::Highest, uint32_t> Rows;
  llvm::BitVector Pivots;
  /// The bits of share 1 whose masks are rows.
  uint32_t Uniform = 0;
};

} // namespace maskpass::verify::ranks

#endif
