//===- MaskSpace.h - The masks of words, as sums of uniform bits ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Each bit of each word is a GF(2) sum of variables that are jointly
/// uniform whatever the secrets. A word that was never defined has no mask.
#ifndef MASKPASS_LIB_TOFFOLI_MASKSPACE_H
#define MASKPASS_LIB_TOFFOLI_MASKSPACE_H

#include "maskpass/Schemes/GadgetUses.h"
#include "maskpass/Support/GF2.h"

#include "llvm/ADT/DenseMap.h"

namespace maskpass {

class MaskSpace {
public:
  void defineFresh(ValueId V);
  /// For the instruction V, whose secret operands have the masks of these.
  /// False if its mask is no known function of theirs.
  bool defineLinear(const Function &F, ValueId V,
                    llvm::ArrayRef<ValueId> Operands);

  /// Takes the masks of Known as constants from now on, forgets all words but
  /// Kept, and makes their bits the variables, so that rows stay short.
  void rebase(llvm::ArrayRef<ValueId> Known, llvm::ArrayRef<ValueId> Kept);

  /// The span of some words' bits.
  class Span {
  public:
    explicit Span(const MaskSpace &Space) : Space(Space) {}

    /// Returns by how much the rank grew.
    unsigned add(ValueId V);
    /// Whether V's mask is uniform, given those before it.
    bool addUniform(ValueId V) { return add(V) == 32; }
    /// Takes back the last Count rows.
    void shrink(unsigned Count) { Rows.truncate(Rows.rank() - Count); }

  private:
    const MaskSpace &Space;
    gf2::Echelon<llvm::BitVector, gf2::Pivot::Highest> Rows;
  };

private:
  using Mask = std::vector<llvm::BitVector>;
  const Mask &maskOf(ValueId V) const;
  void defineSum(ValueId V, ValueId A, ValueId B);
  void defineMove(ValueId V, ValueId A, const BitMove &From);

  llvm::DenseMap<ValueId, Mask> Masks;
  unsigned Variables = 0;
};

} // namespace maskpass

#endif
