//===- Composition.h - Why the gadgets of a program compose ---------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_PROGRAM_COMPOSITION_H
#define MASKPASS_PROGRAM_COMPOSITION_H

#include "maskpass/Support/MaskError.h"

#include <optional>

namespace maskpass {

struct Composition {
  enum Argument : uint8_t {
    /// The checker found the flat circuit secure, in this model.
    BitProbing,
    RegisterProbing,
    /// Every gadget is PINI.
    Pini,
  };
  Argument Proof = Pini;
  /// Why ISW was asked for and PINI is used; empty otherwise.
  std::string Fallback;
  /// Where the cause of that lies.
  LocId FallbackLoc = 0;
  /// Per call, on its longest path, if the entry has a flat circuit. Refreshes
  /// are the placed ones, without the user's own and those of the outputs.
  std::optional<uint64_t> Ands, Xors, Refreshes, OutputRefreshes;
  /// Likewise, and only for ISW and PINI with their usual gadgets.
  std::optional<uint64_t> RandomWords;
  /// Where refreshes were placed.
  std::vector<LocId> RefreshSites;
  /// Products that are PINI because that is cheaper than their refresh.
  std::vector<LocId> PiniSites;
  /// Whether it was proved that no cheaper placement exists.
  bool Minimal = false;
  /// Whether the proof was repeated on the final gadgets and operands.
  bool Checked = false;
};

} // namespace maskpass

#endif
