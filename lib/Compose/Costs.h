//===- Costs.h - What a refresh costs -------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_COMPOSE_COSTS_H
#define MASKPASS_LIB_COMPOSE_COSTS_H

#include "maskpass/Gadgets/Gadget.h"
#include "maskpass/Program/Program.h"
#include "maskpass/Target/Costs.h"

namespace maskpass::composition {

inline uint64_t refreshRandoms(const Settings &Options) {
  return Options.Order ? describe(GadgetKind::Refresh, Options.shares()).Randoms
                       : 0;
}

inline MaskingCosts costsOf(const Program &P) { return {P.Options, P.Machine}; }

inline uint64_t refreshCycles(const Program &P) {
  return costsOf(P).refreshCycles(refreshRandoms(P.Options));
}

} // namespace maskpass::composition

#endif
