//===- Residue.h - What each leakage source holds -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Follows allocated instructions through the core's table of sources.
#ifndef MASKPASS_LIB_CODEGEN_RESIDUE_H
#define MASKPASS_LIB_CODEGEN_RESIDUE_H

#include "Hazards.h"

#include "maskpass/CodeGen/InstrInfo.h"

#include <array>

namespace maskpass::codegen {

/// A bit for each LeakSource.
using SourceSet = unsigned;
constexpr SourceSet sourceBit(LeakSource S) { return 1u << unsigned(S); }

/// The last word in each register, and in each source that the core has once.
struct Residue {
  using LatchWords = std::array<VReg, NumLeakSources>;

  std::array<VReg, MaxRegs> Regs;
  LatchWords Latches;

  explicit Residue(VReg Everywhere) {
    Regs.fill(Everywhere);
    Latches.fill(Everywhere);
  }
};

class SourceTracker {
public:
  SourceTracker(const InstrInfo &Isa, Hazards &Rules);

  /// The sources that exist once, and that any of Events drives.
  SourceSet drivenBy(unsigned Events) const;
  static void fill(SourceSet Sources, VReg Word, Residue &Now);

  /// Runs I, and returns where that has made two words meet.
  SourceSet run(const MInst &I, Residue &Now) const;
  /// Where it would.
  SourceSet clashes(const MInst &I, const Residue &Now) const {
    Residue::LatchWords Latches = Now.Latches;
    return drive(I, Now, Latches);
  }

private:
  SourceSet drive(const MInst &I, const Residue &Now,
                  Residue::LatchWords &Latches) const;

  const InstrInfo &Isa;
  Hazards &Rules;
  std::array<SourceSet, NumLeakEvents> ByEvent = {};
};

} // namespace maskpass::codegen

#endif
