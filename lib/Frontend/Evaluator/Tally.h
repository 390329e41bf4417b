//===- Tally.h - The code that evaluation has written ---------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_EVALUATOR_TALLY_H
#define MASKPASS_LIB_FRONTEND_EVALUATOR_TALLY_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/Function.h"

#include <optional>
#include <vector>

namespace maskpass {

/// One run of a helper that was inlined.
struct InlinedCall {
  const llvm::Function *Callee;
  size_t FirstValue;
  double CodeBytes;
  /// The same with its loops unrolled, as a measure of its time.
  double Work;
  /// For each argument, a digest if it is constant.
  llvm::SmallVector<std::optional<uint64_t>> Constants;
};

/// By this the next attempt picks the helpers that stay functions.
struct Tally {
  std::vector<InlinedCall> Inlined;
  /// The code of the rolled loops so far, times their further passes.
  double Repeated = 0;
  /// Of the finished function.
  double CodeBytes = 0;
};

} // namespace maskpass

#endif
