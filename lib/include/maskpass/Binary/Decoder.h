//===- Decoder.h - Thumb-2 decoding for Cortex-M4 -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_BINARY_DECODER_H
#define MASKPASS_BINARY_DECODER_H

#include "maskpass/Binary/Instruction.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <memory>

namespace maskpass::binary {

/// Decodes every instruction of a Cortex-M4 with its FPU. It keeps no state, so
/// the caller tracks IT blocks. It is slow: keep what it returns.
class Decoder {
public:
  /// Fails if LLVM was built without its ARM target.
  static llvm::Expected<Decoder> create();
  Decoder(Decoder &&) noexcept;
  ~Decoder();

  /// Fails on an undefined encoding, or if Code ends within the instruction.
  llvm::Expected<Instruction> decode(llvm::ArrayRef<uint8_t> Code,
                                     uint32_t Address) const;

private:
  struct Backend;
  explicit Decoder(std::unique_ptr<Backend> MC);
  std::unique_ptr<Backend> MC;
};

} // namespace maskpass::binary

#endif
