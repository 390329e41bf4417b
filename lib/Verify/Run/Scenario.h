//===- Scenario.h - The public side of one run ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_VERIFY_RUN_SCENARIO_H
#define MASKPASS_LIB_VERIFY_RUN_SCENARIO_H

#include "maskpass/Program/Signature.h"

namespace maskpass::verify {

struct Scenario {
  /// For each public value that the user did not fix.
  uint32_t DefaultValue = 0;
  /// Whether public buffers and secrets are zeros, or else look random. The
  /// secrets matter only through what is declassified.
  bool Zeros = false;
  /// XORed into each declassified value, to take the other side of a test.
  uint32_t DeclassifiedFlip = 0;
  uint64_t MaxInstructions = 0;
  /// Whether a polled generator is ready when first asked, or only after that.
  bool ReadyAtOnce = false;
  /// Whether the fields that point to public memory do so, or else are null.
  bool SetsPublicPointers = false;
  /// The secret pointers that are null.
  std::vector<const PointerField *> NullPointers;
};

} // namespace maskpass::verify

#endif
