//===- Costs.h - Rough cycle counts, to compare remedies ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_COMPOSE_COSTS_H
#define MASKPASS_LIB_COMPOSE_COSTS_H

#include "maskpass/Gadgets/Gadget.h"
#include "maskpass/Support/Settings.h"

namespace maskpass::composition {

inline uint64_t refreshRandoms(const Settings &Options) {
  return Options.Order ? describe(GadgetKind::Refresh, Options.shares()).Randoms
                       : 0;
}

inline uint64_t refreshCycles(const Settings &Options) {
  uint64_t PerWord = Options.Rng == RngKind::Polling ? 64
                     : Options.Rng == RngKind::Call  ? 12
                                                     : 2;
  return refreshRandoms(Options) * (PerWord + 2);
}

/// What PINI1 takes beyond ISW: four operations for each pair of shares.
inline uint64_t piniExtraCycles(const Settings &Options) {
  return 2 * uint64_t(Options.shares()) * Options.Order;
}

/// To load a secret word and store it again.
inline uint64_t roundTripCycles(const Settings &Options) {
  return 3 * uint64_t(Options.shares());
}

} // namespace maskpass::composition

#endif
