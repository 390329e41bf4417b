//===- Allocated.cpp - Checks small gadgets with their transitions --------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Allocated.h"

using namespace llvm;

namespace maskpass::verify {

constexpr size_t MaxBlamed = 16;

std::optional<WideProbe> AllocatedGadgets::probeOn(NodeId Inner,
                                                   NodeId Other) const {
  const NodeRole &Own = S.Found[Inner], &Beside = S.Found[Other];
  if (!Own.isWire() || Own.Gadget == None)
    return std::nullopt;
  const GadgetWires &Wires = S.Gates[Own.Gadget].Wires;
  if (!Wires.OfNode.contains(Inner))
    return std::nullopt;
  WideProbe Probe = {{Wires.OfNode.at(Inner)}};
  if (Wires.OfNode.contains(Other))
    Probe.Wires.push_back(Wires.OfNode.at(Other));
  for (const auto &[Operand, Input] : Wires.Inputs)
    if (Operand == Other)
      Probe.Wires.push_back(Input);
  if (Probe.Wires.size() == 1) {
    // The other word may be computed from this gadget's output.
    if (Beside.row() >= Wires.Outputs.size())
      return std::nullopt;
    Probe.Wires.push_back(Wires.Outputs[Beside.row()]);
    Probe.Pinned = 1 << Beside.row();
  }
  sort(Probe.Wires);
  return Probe;
}

bool AllocatedGadgets::take(const Transition &T) {
  // A narrow store shows no more than the word that it is part of.
  const auto WholeOf = [&](TracedWord W) {
    const SmallVector<NodeId, 4> Parts = partsOf(S.Graph, W.node());
    return Parts.size() == 1 ? Parts[0] : W.node();
  };
  if (S.Graph.shares() == 2 || S.Graph.shares() > MaxExactShares)
    return false;
  const NodeId X = WholeOf(T.older()), Y = WholeOf(T.newer());
  // Each row has passed as one probe, with all the words of its index.
  if (S.Found[X].row() != None && S.Found[X].row() == S.Found[Y].row())
    return false;
  for (const auto &[Inner, Other] : {std::pair(X, Y), std::pair(Y, X)})
    if (std::optional<WideProbe> Probe = probeOn(Inner, Other)) {
      Probes[S.Found[Inner].Gadget].emplace(std::move(*Probe), T);
      return true;
    }
  return false;
}

std::vector<Transition> AllocatedGadgets::findHarmful() const {
  std::vector<Transition> Harmful;
  for (const auto &[Gadget, Own] : Probes) {
    CheckedWiring &Checked = *S.Gates[Gadget].Wires.Checked;
    const auto Keys = make_first_range(Own);
    if (Harmful.size() >= MaxBlamed ||
        Checked.holds({Keys.begin(), Keys.end()}))
      continue;
    std::set<WideProbe> Kept;
    for (const auto &[Probe, T] : Own) {
      Kept.insert(Probe);
      if (!Checked.holds(Kept)) {
        Kept.erase(Probe);
        Harmful.push_back(T);
      }
    }
  }
  return Harmful;
}

} // namespace maskpass::verify
