//===- Remedies.h - What would break an attack ----------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_PROBING_REMEDIES_H
#define MASKPASS_LIB_PROBING_REMEDIES_H

#include "maskpass/Probing/Placement.h"

namespace maskpass::probing {

/// The attack survives unless one of these holds.
struct Remedies {
  /// One of these products is isolated.
  std::vector<uint32_t> Isolate;
  /// One of these sites reads the copy, or one of these the original.
  std::vector<uint32_t> ReadCopy, ReadOriginal;
  /// The two sites of a pair read different things.
  std::vector<std::pair<uint32_t, uint32_t>> Separate;
  /// False if other remedies may exist.
  bool Complete = true;

  bool operator<(const Remedies &O) const {
    return std::tie(Isolate, ReadCopy, ReadOriginal, Separate) <
           std::tie(O.Isolate, O.ReadCopy, O.ReadOriginal, O.Separate);
  }
};

/// Found is an attack on C under Current, in C's own wire numbers.
Remedies remediesFor(const Attack &Found, const Circuit &C, const Choices &Tied,
                     const Placement &Current);

} // namespace maskpass::probing

#endif
