//===- MaskSpace.h - The masks of words, as sums of uniform bits ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Each bit of each word is a GF(2) sum of variables that are jointly
/// uniform whatever the secrets. A word that was never defined has no mask.
#ifndef MASKPASS_TOFFOLI_MASKSPACE_H
#define MASKPASS_TOFFOLI_MASKSPACE_H

#include "maskpass/Fusion/Fusion.h"

#include "llvm/ADT/DenseMap.h"

namespace maskpass {

class MaskSpace {
public:
  using Word = uint32_t;

  void defineFresh(Word W);
  void defineSum(Word W, Word A, Word B);
  void defineMove(Word W, Word A, const BitMove &From);

  /// Takes the masks of Known as constants from now on, forgets all words but
  /// Kept, and makes their bits the variables, so that rows stay short.
  void rebase(llvm::ArrayRef<Word> Known, llvm::ArrayRef<Word> Kept);

  /// The span of some words' bits.
  class Span {
  public:
    explicit Span(const MaskSpace &Space)
        : Space(Space), RowAt(Space.Variables, -1) {}

    /// Returns by how much the rank grew.
    unsigned add(Word W);
    /// Takes back the last Count rows.
    void shrink(unsigned Count);

  private:
    const MaskSpace &Space;
    std::vector<llvm::BitVector> Rows;
    /// For each variable, the row in which it is the highest.
    std::vector<int> RowAt;
  };

private:
  using Mask = std::vector<llvm::BitVector>;
  const Mask &maskOf(Word W) const;

  llvm::DenseMap<Word, Mask> Masks;
  unsigned Variables = 0;
};

} // namespace maskpass

#endif
