//===- Subroutines.h - Adders and multipliers, in line or called ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file An adder takes about a kilobyte, and unrolled source may have
/// thousands. A block whose arithmetic does not fit the budget calls one copy
/// of each circuit, and passes the words through a slot of its frame.
#ifndef MASKPASS_LIB_LEGALIZE_SUBROUTINES_H
#define MASKPASS_LIB_LEGALIZE_SUBROUTINES_H

#include "Adders.h"

#include "llvm/ADT/DenseMap.h"

namespace maskpass {

struct WideWord {
  ValueId Low, High;
};

/// The functions that one Program gains. They join it in finish().
class Subroutines {
public:
  enum Kind : uint8_t { Add, AddWithCarry, Multiply, MultiplyWide };

  explicit Subroutines(Program &P) : P(P) {}

  /// The index that the function will have.
  unsigned numberOf(Kind Which);
  void finish(const CostModel &Cost);

private:
  Program &P;
  llvm::SmallVector<Kind, 4> Used;
};

/// Builds the large circuits of one function.
class Circuits {
public:
  struct Added {
    /// Bit i of Carries is the carry out of position i.
    ValueId Sum, Carries;
  };

  /// Everything in line.
  Circuits(Builder &B, const CostModel &Cost) : B(B), Cost(Cost) {}
  /// With calls in the blocks for which Calling is set.
  Circuits(Builder &B, const CostModel &Cost, Subroutines &Callees,
           std::vector<bool> Calling)
      : B(B), Cost(Cost), Callees(&Callees), Calling(std::move(Calling)) {}

  /// With the carries out of the positions below Width.
  Added add(Addition Sum, unsigned Width);
  /// Nothing if the product is to be built in line. High needs Wide.
  std::optional<WideWord> callMultiply(ValueId X, ValueId Y, bool Wide);

  /// What a block's calls would take in line, in adders.
  unsigned savedIn(BlockId Block) const { return Saved.lookup(Block); }

  Builder &B;

private:
  bool isCalling() const { return Callees && Calling[B.Current]; }
  WideWord call(Subroutines::Kind Which, llvm::ArrayRef<ValueId> Operands);

  const CostModel &Cost;
  Subroutines *Callees = nullptr;
  std::vector<bool> Calling;
  ValueId Slot = NoValue;
  uint32_t Region = 0;
  /// An addition and its carry ask for the same call.
  std::map<std::vector<uint32_t>, WideWord> Made;
  llvm::SmallDenseMap<BlockId, unsigned> Saved;
};

} // namespace maskpass

#endif
