//===- Addresses.h - Where an address leads -------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file The symbols of an address name its object and share. Where the shares
/// are adjacent, as on the stack, the share is that of its likely value. A sum
/// that remains is taken to stay within an array that the signature lists:
///
///   key + stride + 4 i + 16    share 1 of key, any fourth byte of its arrays
///   sp + n - 40                the local array that has sp - 39
#ifndef MASKPASS_LIB_VERIFY_PATHS_ADDRESSES_H
#define MASKPASS_LIB_VERIFY_PATHS_ADDRESSES_H

#include "Search.h"

namespace maskpass::verify {

struct Spot {
  enum Kind : uint8_t { PublicMemory, Secret, Stack, RandomWords };

  Kind In = PublicMemory;
  /// It lies Terms further on. In public memory that has no object of its own,
  /// At.Object is not used.
  Pages::Address At = {};
  TermsId Terms = 0;
  /// Set for a secret or the stack, if Terms is.
  Reach Where;

  Spot plus(int32_t Bytes) const {
    Spot Further = *this;
    Further.At.Offset += uint32_t(Bytes);
    return Further;
  }
};

struct Located {
  Spot Found;
  /// If set, why it cannot be followed.
  const char *Obstacle = nullptr;
  /// Valid C does not get here.
  bool IsNull = false;
};

Located locate(Search &Run, const Path &P, Number Address);

} // namespace maskpass::verify

#endif
