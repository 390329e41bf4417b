//===- LocalCheck.h - Decides one probe in independent variables ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_VERIFY_FIRSTORDER_LOCALCHECK_H
#define MASKPASS_LIB_VERIFY_FIRSTORDER_LOCALCHECK_H

#include "Forms.h"

#include "llvm/ADT/StringMap.h"

namespace maskpass::verify {

/// A word, in mask variables that are taken to be jointly uniform.
struct LocalProbe {
  Quadratic Seen;
  /// But for these, from MaxVariables on, which are functions of the rest.
  llvm::SmallVector<std::pair<VariableId, Quadratic>, 1> Defined;
};

class LocalCheck {
public:
  /// True only if the word is independent of the secrets. Each pass of a loop
  /// asks the same in other variables, so the answers are kept.
  bool isHarmless(LocalProbe P);

private:
  bool recall(const LocalProbe &P, llvm::function_ref<bool()> Decide);
  bool takeOwnBasis(LocalProbe &P);

  llvm::StringMap<bool> Answers;
  uint64_t Steps = 0, KeyBytes = 0;
};

/// Whether the masks of all the bits Keep are linearly independent.
bool haveFullRank(llvm::ArrayRef<std::pair<Form, uint32_t>> Words);

} // namespace maskpass::verify

#endif
