//===- Pacing.h - The wait for a polled generator -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file A block with more work than waiting need not wait at all, if its polls
/// stay a period apart. The searches for an order are told so, or they would
/// move polls together to share the register with the generator's address.
#ifndef MASKPASS_LIB_CODEGEN_PACING_H
#define MASKPASS_LIB_CODEGEN_PACING_H

#include "maskpass/CodeGen/InstrInfo.h"

#include "llvm/ADT/STLExtras.h"

namespace maskpass::codegen {

/// Time is counted in instructions, nearly all of which take a cycle.
class Pacing {
public:
  /// No poll waits.
  Pacing() = default;

  /// Where the generator is the bottleneck, no order can shorten the wait.
  Pacing(llvm::ArrayRef<MInst> Code, const InstrInfo &Isa, unsigned Period) {
    const unsigned Own = Isa.cycles({MOp::Poll, None, None, None});
    if (Period > Own &&
        size_t(llvm::count_if(Code, isPoll)) * (Period - Own) <= Code.size())
      Gap = Period - Own;
  }

  /// Returns how long a poll at position At waits.
  unsigned poll(uint32_t At) {
    return std::max(std::exchange(ReadyAt, At + Gap), At) - At;
  }

  /// For one run of Code, which follows another if it Repeats.
  unsigned waitIn(llvm::ArrayRef<MInst> Code, bool Repeats) const {
    Pacing Own = *this;
    unsigned Cycles = 0;
    for (unsigned Run = 0; Gap && Run <= Repeats; ++Run) {
      Cycles = 0;
      for (auto [At, I] : llvm::enumerate(Code))
        if (isPoll(I))
          Cycles += Own.poll(Run * Code.size() + At);
    }
    return Cycles;
  }

private:
  static bool isPoll(const MInst &I) { return I.Code == MOp::Poll; }

  uint32_t Gap = 0, ReadyAt = 0;
};

} // namespace maskpass::codegen

#endif
