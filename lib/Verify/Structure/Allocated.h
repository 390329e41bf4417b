//===- Allocated.h - Checks small gadgets with their transitions ----------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
/// \file On three and four shares, each transition with a wire of a gadget
/// becomes one probe that sees both words. The gadget must keep its property
/// against any set of such probes, at the full order.
#ifndef MASKPASS_LIB_VERIFY_STRUCTURE_ALLOCATED_H
#define MASKPASS_LIB_VERIFY_STRUCTURE_ALLOCATED_H

#include "Structure.h"

namespace maskpass::verify {

class AllocatedGadgets {
public:
  explicit AllocatedGadgets(const Structure &S) : S(S) {}

  /// False if it is none of this check's business.
  bool take(const Transition &T);
  /// For each gadget that fails, transitions without which it would not.
  std::vector<Transition> findHarmful() const;

private:
  std::optional<WideProbe> probeOn(NodeId Inner, NodeId Other) const;

  const Structure &S;
  /// By gadget.
  std::map<uint32_t, std::map<WideProbe, Transition>> Probes;
};

} // namespace maskpass::verify

#endif
