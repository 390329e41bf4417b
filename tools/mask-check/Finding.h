//===- Finding.h - Checks or repairs one subject --------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TOOLS_MASK_CHECK_FINDING_H
#define MASKPASS_TOOLS_MASK_CHECK_FINDING_H

#include "Subject.h"

namespace maskpass::tool {

struct Request {
  ProbeModel Model = ProbeModel::Register;
  bool Fix = false;
  unsigned MaxAttacks = 1;
  uint64_t MaxSteps = CheckOptions().MaxSteps;
  std::string CacheDir;
};

/// A refresh to write, and the first run of each operand that reads it.
struct NewRefresh {
  std::vector<OperandBits> Readers;
};

struct Finding {
  const Subject *Of = nullptr;
  /// With Request::Fix, of the repaired circuit.
  Verdict Outcome = Verdict::Unknown;
  std::string Reason;
  /// On the circuit as it is written.
  std::vector<Attack> Attacks;

  std::vector<Reading> Readings;
  std::vector<NewRefresh> Refreshes;
  /// More than their number where they lie in loops.
  uint64_t RefreshesRun = 0;
  bool Minimal = false;
  /// Whether the verdict is for PINI gadgets rather than ISW.
  bool Pini = false;
};

Finding examine(const Subject &S, const Request &Asked);

/// An attack anywhere outweighs an unknown.
Verdict overall(llvm::ArrayRef<Finding> Findings);

} // namespace maskpass::tool

#endif
