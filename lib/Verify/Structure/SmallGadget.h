//===- SmallGadget.h - Tries every set of probes on a small gadget --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_VERIFY_STRUCTURE_SMALLGADGET_H
#define MASKPASS_LIB_VERIFY_STRUCTURE_SMALLGADGET_H

#include "maskpass/Gadgets/Gadget.h"

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

namespace maskpass::verify {

/// Gadgets of up to this many shares are checked exactly, wire by wire.
constexpr unsigned MaxExactShares = 4;

/// One probe, which may see several wires, as a transition does.
struct WideProbe {
  llvm::SmallVector<WireId, 2> Wires;
  /// A bit for a share index of which it also sees any word outside. It then
  /// has that share of the operands, and may need no other.
  uint8_t Pinned = 0;
  /// A bit for the output that it is.
  uint8_t Output = 0;

  bool operator<(const WideProbe &That) const {
    return std::tie(Wires, Pinned, Output) <
           std::tie(That.Wires, That.Pinned, That.Output);
  }
};

std::vector<WideProbe> singleProbes(const Gadget &G);

/// Decides SNI or PINI at the full order, without the compiler's solver. It
/// tries the sets that have one of the first New probes. The gadget has at most
/// two operands and eleven randoms, and each AND has a factor that depends on
/// the first of two operands alone.
bool hasProperty(const Gadget &G, Property Claim,
                 llvm::ArrayRef<WideProbe> Probes, size_t New);

inline bool hasProperty(const Gadget &G, Property Claim) {
  const std::vector<WideProbe> All = singleProbes(G);
  return hasProperty(G, Claim, All, All.size());
}

} // namespace maskpass::verify

#endif
