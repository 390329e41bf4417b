//===- FixedFootprint.h - Bytes that every call touches -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Where constants alone decide the dry run, it is made at compile time.
#ifndef MASKPASS_LIB_PLUGIN_DROPIN_FIXEDFOOTPRINT_H
#define MASKPASS_LIB_PLUGIN_DROPIN_FIXEDFOOTPRINT_H

#include "Slice.h"

namespace maskpass::dropin {

struct FixedFootprint {
  /// What is reached through one pointer.
  struct Zone {
    int Buffer = Touch::PublicMemory;
    /// The parameter or symbol, for public memory.
    ValueId Root = NoValue;
    std::vector<ByteRange> Read, Written;
  };
  /// Two zones, and bytes of the first and the second that must not meet.
  struct Clash {
    unsigned First, Second;
    std::vector<std::pair<ByteRange, ByteRange>> Ranges;
    /// They may meet after all if the zones start at one address.
    bool SafeInPlace;
  };

  std::vector<Zone> Zones;
  std::vector<Clash> Clashes;
};

/// Nothing if the bytes depend on the arguments, or are too scattered.
std::optional<FixedFootprint> fixedFootprint(const Slice &S);

} // namespace maskpass::dropin

#endif
