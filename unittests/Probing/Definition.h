//===- Definition.h - The criterion, computed as it is defined ------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Dense vectors and an enumeration of every combination: slow, and
/// without any of the checker's shortcuts.
#ifndef MASKPASS_UNITTESTS_PROBING_DEFINITION_H
#define MASKPASS_UNITTESTS_PROBING_DEFINITION_H

#include "maskpass/Probing/Checker.h"

#include <bitset>

namespace maskpass::test {

class Definition {
public:
  using Vector = std::bitset<768>;

  /// Mask and Mix gates get values from Seed.
  explicit Definition(const Circuit &C, unsigned Seed = 0);

  bool isSecure(ProbeModel Model) const;
  /// Whether its equations hold, and its products alone suffice.
  bool confirms(const Attack &A, ProbeModel Model) const;
  /// Whether these bits are independent modulo the inputs and ISW operands.
  bool areFresh(llvm::ArrayRef<WireBits> Outputs) const;

private:
  using Rows = std::vector<Vector>;
  Vector sum(OperandBits Term) const;
  std::vector<Rows> operands(llvm::ArrayRef<WireId> Products,
                             ProbeModel Model) const;

  const Circuit &C;
  std::vector<Rows> Wires;
};

} // namespace maskpass::test

#endif
