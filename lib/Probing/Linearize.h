//===- Linearize.h - The masks of wires, as vectors -----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_PROBING_LINEARIZE_H
#define MASKPASS_LIB_PROBING_LINEARIZE_H

#include "Vector.h"

#include "maskpass/Circuit/Circuit.h"

#include <memory>
#include <optional>

namespace maskpass::probing {

/// The masks of one wire.
struct Block {
  /// One row for each bit.
  Matrix Bits;
  /// Depending on unknown public values, any sum of these is added to any bit.
  Matrix Slack;
  /// Bits of which nothing is known.
  uint64_t Wild = 0;
  /// How many changes of variable the rows have seen.
  uint32_t Stamp = 0;
};

/// Bit positions that behave alike and never meet the others, or none for the
/// whole word. The first position stands for them all, as a one-bit circuit.
struct Lanes {
  uint64_t Positions = 0;

  bool isWhole() const { return !Positions; }
  unsigned first() const {
    return isWhole() ? 0 : llvm::countr_zero(Positions);
  }
};

/// The coarsest split of the word that is exact for these wires, and that no
/// mask of Apart cuts.
std::vector<Lanes> splitLanes(const Circuit &C, llvm::ArrayRef<WireId> Wires,
                              llvm::ArrayRef<uint64_t> Apart = {});

struct Linearized {
  /// For each wire asked for. Copies of a wire share their block.
  std::vector<std::shared_ptr<Block>> Blocks;
  Variable Variables = 0;
};

/// Empty if that takes too many steps or too much memory.
std::optional<Linearized> linearize(const Circuit &C,
                                    llvm::ArrayRef<WireId> Wires, Lanes View,
                                    Budget &Work);

} // namespace maskpass::probing

#endif
