//===- OutputPlan.h - Refreshes what an entry writes ----------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file What one call writes must be safe as the next call's input. A stale
/// output is refreshed on its way to memory, or in a pass before the return.
///
///   out[0] = a & b;    a fresh mask that no product reads: left alone
///   out[1] = a ^ b;    the masks of the inputs: refreshed
#ifndef MASKPASS_LIB_COMPOSE_OUTPUTPLAN_H
#define MASKPASS_LIB_COMPOSE_OUTPUTPLAN_H

#include "maskpass/Compose/Flatten.h"

#include <set>

namespace maskpass::composition {

struct OutputPlan {
  /// Adjacent pieces of a parameter, each refreshed on its own.
  struct Stretch {
    unsigned Parameter;
    uint32_t Offset, Pieces;
    Access Mem;
    /// Mem has the region of a helper, which means nothing in the entry.
    bool FromHelper;
  };

  /// By function and value.
  using StoreSet = std::set<std::pair<unsigned, ValueId>>;

  StoreSet Stores;
  /// By returning block of the entry.
  std::map<BlockId, std::vector<Stretch>> Passes;
};

/// What the Output stores to one parameter have in common.
class BufferAccess {
public:
  /// Offset is that of the store's first byte, if it is known.
  void note(unsigned Function, const Access &Store,
            std::optional<uint32_t> Offset);
  /// Covers Needed, with whole words where all their bytes are in Allowed.
  std::vector<OutputPlan::Stretch>
  cover(const Program &P, unsigned Parameter, const std::set<uint32_t> &Needed,
        const std::set<uint32_t> &Allowed) const;

private:
  Access Mem;
  bool WordAligned = false, FromHelper = true;
};

/// A pass before the return reaches no further into a buffer.
constexpr uint32_t MaxPassBytes = 1u << 20;

/// The secret bytes below MaxPassBytes that every caller supplies.
std::set<uint32_t> sureBytes(const Parameter &Param);

uint64_t cyclesOf(const Program &P, llvm::ArrayRef<OutputPlan::Stretch> Pass);

/// Refreshes the stale outputs only, and leaves the rest of the circuit as it
/// is. Empty if that cannot be done.
std::optional<OutputPlan>
planStaleOutputs(const Program &P, const FlatProgram &Flat, uint64_t MaxSteps);

/// Refreshes every output. This may change what later gadgets read, so it is
/// for PINI gadgets only. The stores in Refreshed need no more.
OutputPlan planAllOutputs(const Program &P,
                          const OutputPlan::StoreSet &Refreshed);

void apply(const OutputPlan &Plan, Program &P);

} // namespace maskpass::composition

#endif
