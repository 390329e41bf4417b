//===- WindowedBody.h - The callee's side of windows ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_FRONTEND_WINDOWS_WINDOWEDBODY_H
#define MASKPASS_LIB_FRONTEND_WINDOWS_WINDOWEDBODY_H

#include "Attempt.h"
#include "Windows/Shape.h"

#include "llvm/IR/Instructions.h"

namespace maskpass {

/// All that the function for a call depends on. Its parameters are, in order:
/// the block and its stride, if it has secret numbers or a result; then each
/// public word or address, and each secret window's address and stride.
struct WindowedSignature {
  struct Argument : ArgumentShape {
    /// Of a Fixed number.
    llvm::SmallVector<uint32_t, 2> Words;
  };

  llvm::Function &Callee;
  std::vector<Argument> Arguments;
  unsigned UnrollScale = 1;
  /// The block holds the secret numbers, and afterwards the result.
  uint32_t SecretBytes = 0, BlockBytes = 0;
};

/// Mark stands for the secrets in messages.
void writeWindowed(Attempt &Try, const WindowedSignature &Wanted,
                   const llvm::CallInst &Site, LocId At, LocId Mark,
                   Specialization &Out);

} // namespace maskpass

#endif
