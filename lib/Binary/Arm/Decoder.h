//===- Decoder.h - Thumb-2 decoding for Cortex-M4 -------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_BINARY_ARM_DECODER_H
#define MASKPASS_LIB_BINARY_ARM_DECODER_H

#include "Decoded.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

#include <memory>

namespace maskpass::binary::arm {

/// Decodes every instruction of a Cortex-M4 with its FPU. It knows nothing of
/// an enclosing IT block.
class Decoder {
public:
  /// Fails if LLVM was built without its ARM target.
  static llvm::Expected<Decoder> create();
  Decoder(Decoder &&) noexcept;
  ~Decoder();

  /// Fails on an undefined encoding, or if Code ends within the instruction.
  llvm::Expected<Decoded> decode(llvm::ArrayRef<uint8_t> Code,
                                 uint32_t Address) const;

private:
  struct Backend;
  explicit Decoder(std::unique_ptr<Backend> MC);
  std::unique_ptr<Backend> MC;
};

} // namespace maskpass::binary::arm

#endif
