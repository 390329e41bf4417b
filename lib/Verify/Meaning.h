//===- Meaning.h - What is remembered of a word ---------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_VERIFY_MEANING_H
#define MASKPASS_LIB_VERIFY_MEANING_H

#include <cstdint>

namespace maskpass::verify {

/// All that one segment of a path tells the next about a word.
struct Meaning {
  enum Kind : uint8_t {
    Public,
    /// It may stand in share Index of a secret in memory.
    Share,
    /// A random word from which nothing has been computed.
    Random,
    /// Anything else, such as what a gadget has left behind.
    Other,
  };

  Kind Is = Public;
  uint8_t Index = 0;
  /// A number of the prover's, times 32, plus how far the word is rotated right
  /// from what that number stands for. Zero says no more than Is and Index do.
  uint32_t Detail = 0;

  static Meaning share(unsigned Index, uint32_t Detail = 0) {
    return {Share, uint8_t(Index), Detail};
  }
  static Meaning other(uint32_t Detail = 0) { return {Other, 0, Detail}; }

  Meaning rotated(int By) const {
    return {Is, Index,
            Detail == 0 ? 0 : (Detail & ~31u) | ((Detail + By) & 31)};
  }
  bool operator==(Meaning That) const {
    return Is == That.Is && Index == That.Index && Detail == That.Detail;
  }
  bool operator!=(Meaning That) const { return !(*this == That); }
};

} // namespace maskpass::verify

#endif
