//===- Instrument.h - Adds probes to the plain program --------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TOOLS_MASK_SIM_COMPARE_INSTRUMENT_H
#define MASKPASS_TOOLS_MASK_SIM_COMPARE_INSTRUMENT_H

#include "Probes.h"

namespace llvm {
class Function;
} // namespace llvm

namespace maskpass::sim::compare {

/// Makes F report its accesses, decisions and undefined operations. Its
/// decisions are appended to Sites.
void instrument(llvm::Function &F, std::vector<Site> &Sites);

} // namespace maskpass::sim::compare

#endif
