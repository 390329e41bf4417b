//===- Input.h - One input, and where it lies -----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_TOOLS_MASK_SIM_COMPARE_INPUT_H
#define MASKPASS_TOOLS_MASK_SIM_COMPARE_INPUT_H

#include "Call.h"

namespace maskpass::sim::compare {

struct Content {
  /// Buffer::Period of them. Pointer fields are filled in later.
  std::vector<uint8_t> Bytes;
  bool Null = false;
  /// A global keeps the value that it is defined with.
  bool Initial = false;
  /// Added to an address that is otherwise a multiple of 8.
  uint8_t Skew = 0;
  /// If set, it is no buffer, but points this far into the one before.
  std::optional<uint32_t> EndOffset;

  static uint64_t read(llvm::ArrayRef<uint8_t> From, unsigned Width) {
    uint64_t Value = 0;
    while (Width--)
      Value = Value << 8 | From[Width];
    return Value;
  }
  uint64_t get(uint32_t Offset, unsigned Width) const {
    return read(llvm::ArrayRef(Bytes).drop_front(Offset), Width);
  }
  void set(uint32_t Offset, unsigned Width, uint64_t Value) {
    for (; Width--; Value >>= 8)
      Bytes[Offset++] = Value;
  }
};

struct Input {
  /// One for each buffer.
  std::vector<Content> Contents;
  /// The size of the buffers that have none of their own.
  uint32_t Capacity = 0;
  /// Calls in a row, each on what the last one left.
  unsigned Calls = 1;
  /// The key in PlainRun::Matches of a test that it was made to pass, and that
  /// its variants should pass too; or 0.
  uint32_t Solves = 0;
  /// Of the masks and the strides.
  uint64_t Seed = 0;
};

struct Placement {
  enum Kind : uint8_t {
    Apart,
    /// The output lies exactly over the other buffer.
    InPlace,
    /// The other starts where the call stops touching the output.
    Adjacent,
  };
  Kind How = Apart;
  unsigned Output = 0, Other = 0;
  uint32_t Distance = 0;
};

} // namespace maskpass::sim::compare

#endif
