//===- FirstOrder.cpp - Exact security against one probe ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "FirstOrder.h"

#include "llvm/ADT/DenseSet.h"

using namespace llvm;

namespace maskpass::verify {
namespace {

constexpr size_t MaxSampled = 64;

} // namespace

std::vector<Probe> allProbes(const Trace &Graph) {
  std::vector<Probe> Probes;
  const DenseSet<NodeId> Revealed(Graph.Revealed.begin(), Graph.Revealed.end());
  // A move of bits shows no more than its operand.
  for (NodeId Id = 1; Id < Graph.size(); ++Id) {
    const Node &N = Graph[Id];
    if (N.Support != 0 && N.Op > NodeOp::Random && N.Op != NodeOp::Move &&
        !N.Passing && !Revealed.contains(Id))
      Probes.push_back({TracedWord::of(Id), {}, N.Site, std::nullopt});
  }
  for (const Transition &T : Graph.Transitions)
    if (!Graph.differByAnOperand(T.newer(), T.older()))
      Probes.push_back(Probe::on(T));
  return Probes;
}

std::vector<Probe> onePerPlace(ArrayRef<Probe> Probes, size_t Limit) {
  std::vector<Probe> Chosen;
  DenseSet<std::pair<SiteId, unsigned>> Seen;
  for (const Probe &P : Probes)
    if (Chosen.size() < Limit && Seen.insert(P.place()).second)
      Chosen.push_back(P);
  return Chosen;
}

std::vector<std::pair<TracedWord, uint32_t>>
wordsThatMustBeUniform(const Trace &Graph) {
  std::vector<std::pair<TracedWord, uint32_t>> Words;
  std::vector<bool> Seen(Graph.Inputs.size());
  for (NodeId Id = 1; Id < Graph.size() && !Graph.Asked.HandWritten; ++Id)
    if (Graph[Id].Op == NodeOp::Input && !Seen[Graph[Id].A.Flip]) {
      Seen[Graph[Id].A.Flip] = true;
      Words.emplace_back(TracedWord::of(Id), ~0u);
    }
  for (const Output &Out : Graph.Outputs)
    Words.emplace_back(Out.Shares[1], Out.Written);
  return Words;
}

FirstOrderResult checkFirstOrder(const Trace &Graph, std::vector<Probe> Probes,
                                 bool WithOutputs) {
  FirstOrderResult Result;
  const bool Uniform = proveByCuts(Graph, Probes, WithOutputs);
  WithOutputs &= !Uniform;
  if (!Probes.empty())
    Result.Leaks = findLeaksBySampling(Graph, onePerPlace(Probes, MaxSampled));
  if (Result.Leaks.empty() && (!Probes.empty() || WithOutputs))
    Result = checkAnyShape(Graph, std::move(Probes), WithOutputs);
  if (Result.Leaks.empty() && !Result.Open.empty())
    Result.Leaks = findLeaksBySampling(Graph, Result.Open);
  Result.OutputsUniform |= Uniform;
  return Result;
}

} // namespace maskpass::verify
