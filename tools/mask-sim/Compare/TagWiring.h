//===- TagWiring.h - Which bit of an input meets which of a test ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file Code may rearrange a tag before it tests it, as by interleaving its
/// bits. Flipping one bit of such a buffer then flips just one bit of the XORs
/// in the test, and flipping each in turn finds the whole permutation.
#ifndef MASKPASS_TOOLS_MASK_SIM_COMPARE_TAGWIRING_H
#define MASKPASS_TOOLS_MASK_SIM_COMPARE_TAGWIRING_H

#include "PlainRun.h"

namespace maskpass::sim::compare {

class TagWiring {
public:
  /// Run is that of In. This takes a run for each bit of a tag.
  TagWiring(const Bench &B, const Input &In, const PlainRun &Run,
            uint64_t Budget);

  /// Flips the bits of In that make Run's test fail. False if it knows none.
  bool solve(Input &In, const PlainRun &Run) const;

  /// A bit of one of PlainRun::Matches.
  struct TestBit {
    uint32_t Address, Item, Mask;
  };

private:
  unsigned Tag = 0;
  /// One for each bit of that buffer.
  std::vector<TestBit> Wires;
};

} // namespace maskpass::sim::compare

#endif
