//===- Reports.h - Findings about probes ----------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_VERIFY_STRUCTURE_REPORTS_H
#define MASKPASS_LIB_VERIFY_STRUCTURE_REPORTS_H

#include "../FirstOrder/FirstOrder.h"
#include "../Prover.h"
#include "Roles.h"

namespace maskpass::verify {

/// Outcome goes on from "the result" or "their XOR". Found may be null.
Finding describeProbe(const Trace &Graph, const Roles *Found, const Probe &P,
                      Status Severity, llvm::StringRef Outcome);

/// Empty if all was proved.
std::vector<Finding> describeFailures(const Trace &Graph, const Roles *Found,
                                      const FirstOrderResult &Exact);

/// Judges a whole path on two shares, whatever its gadgets are.
Proof proveByDistributions(const Trace &Graph);

} // namespace maskpass::verify

#endif
