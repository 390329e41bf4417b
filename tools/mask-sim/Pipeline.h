//===- Pipeline.h - The cycles that depend on an instruction's neighbours -===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TOOLS_MASK_SIM_PIPELINE_H
#define MASKPASS_TOOLS_MASK_SIM_PIPELINE_H

#include "maskpass/Binary/Instruction.h"
#include "maskpass/Target/TargetInfo.h"

namespace maskpass::sim {

/// docs/mask-sim.md has the whole cycle table.
class Pipeline {
public:
  explicit Pipeline(const Timing &Table) : Table(Table) {}

  unsigned execute(const binary::Instruction &I, bool Branched) {
    unsigned Cycles = I.Cycles;
    if (Branched)
      Cycles += Table.Refill;
    else if (I.Overlaps && overlapsLoad(I))
      Cycles = std::min(Cycles, Table.OverlappedLoad);
    else if (I.FoldsAfter == LastSize)
      Cycles = 0;

    JustLoaded = Branched ? binary::NoLocation : I.Loaded;
    LastSize = Branched ? NoSize : I.Size;
    return Cycles;
  }

  /// An instruction whose guard fails.
  unsigned skip(const binary::Instruction &I) {
    JustLoaded = binary::NoLocation;
    LastSize = I.Size;
    return 1;
  }

private:
  bool overlapsLoad(const binary::Instruction &I) const {
    return JustLoaded != binary::NoLocation && I.Base.From != JustLoaded &&
           I.Index.From != JustLoaded;
  }

  /// After a refill, no instruction is at hand.
  static constexpr uint8_t NoSize = 0xff;

  const Timing Table;
  binary::Location JustLoaded = binary::NoLocation;
  uint8_t LastSize = NoSize;
};

} // namespace maskpass::sim

#endif
