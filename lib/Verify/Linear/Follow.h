//===- Follow.h - Follows the masks through one segment -------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
#ifndef MASKPASS_LIB_VERIFY_LINEAR_FOLLOW_H
#define MASKPASS_LIB_VERIFY_LINEAR_FOLLOW_H

#include "../FirstOrder/FirstOrder.h"
#include "Context.h"

namespace maskpass::verify::ranks {

struct Followed {
  /// The probes that were not shown harmless.
  std::vector<Probe> Open;
  /// Of Trace::StoredShares, those that were not shown to be such.
  std::vector<std::pair<NodeId, unsigned>> NoShares;
  /// Of Trace::Revealed, those that may still have a mask.
  std::vector<NodeId> StillMasked;
  /// As in Closed.
  std::vector<Meaning> Live;
  std::vector<bool> Stale;
  /// There were too many masks at once, and nothing else is set.
  bool GaveUp = false;
};

/// Turns Known from the context at the segment's start into that at its end.
Followed followMasks(const Trace &Graph, llvm::ArrayRef<Probe> Probes,
                     llvm::ArrayRef<NodeId> Live, Context &Known,
                     Variables &New);

} // namespace maskpass::verify::ranks

#endif
