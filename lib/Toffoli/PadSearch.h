//===- PadSearch.h - Which products of a block have a pad -----------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_TOFFOLI_PADSEARCH_H
#define MASKPASS_LIB_TOFFOLI_PADSEARCH_H
#include "maskpass/Toffoli/Toffoli.h"

#include "llvm/ADT/BitVector.h"
#include "llvm/ADT/DenseMap.h"

#include <array>

namespace maskpass {

/// A value, with the NOTs around it taken off.
struct Literal {
  ValueId Base = NoValue;
  bool Negated = false;

  Literal operator~() const { return {Base, !Negated}; }
  bool operator==(Literal O) const {
    return Base == O.Base && Negated == O.Negated;
  }
};

Literal literalOf(const Function &F, ValueId V);

/// What becomes of one gadget.
struct Decision {
  enum Kind : uint8_t {
    Unchanged,
    /// Its pad is Target's mask, and it computes Sum = Target ^ product.
    InPlace,
    /// Its pad is the mask of the dead product Source.
    Recycled,
    /// Its pad is the loop's next new parameter.
    Carried,
  };
  Kind How = Unchanged;
  ValueId Gadget = NoValue;
  /// A product's operands. They may have been replaced by later values that
  /// give the same product.
  std::array<Literal, 2> Factors;
  Literal Target;
  ValueId Sum = NoValue, Source = NoValue;
  /// The number of pads used before it.
  uint32_t Time = 0;
};

/// What a loop may assume at the start of each pass.
struct Invariant {
  /// The parameters whose masks are jointly uniform.
  std::vector<ValueId> Uniform;
  /// How many sharings of zero come with them, at most.
  unsigned Carried = 0;
};

struct Findings {
  /// Every gadget of the block, in the order in which the argument holds.
  std::vector<Decision> Decisions;
  /// What holds at the start of the next pass.
  Invariant Next;
  /// The dead products that supply that pass's sharings of zero.
  std::vector<ValueId> Spare;
  llvm::DenseMap<ValueId, Age> Ages;

  unsigned count(Decision::Kind How) const;
};

/// Back is the block's edge to itself, if it has one. Gives no decisions for a
/// block with too many live words to follow.
Findings searchBlock(const Function &F, const Block &B, const Edge *Back,
                     const llvm::BitVector &Escaping, const Invariant &Assumed);

} // namespace maskpass

#endif
