//===- FirstOrder.cpp - Exact security against one probe ------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "FirstOrder.h"

#include "llvm/ADT/DenseSet.h"

using namespace llvm;

namespace maskpass::verify {
namespace {

constexpr size_t MaxSampled = 64, MaxReported = 16;

/// By index into Trace::Inputs.
BitVector overlappingInputs(const Trace &Graph) {
  const auto PlaceOf = [&](unsigned Index) {
    const SecretWord Where = Graph.Inputs[Index];
    return std::tuple(Where.Buffer, Where.Varying, Where.Offset);
  };
  auto Sorted = to_vector(seq<unsigned>(Graph.Inputs.size()));
  sort(Sorted, [&](unsigned A, unsigned B) { return PlaceOf(A) < PlaceOf(B); });
  DenseSet<unsigned> Mixed;
  for (const auto &[Low, High] :
       zip(Sorted, drop_begin(Sorted, !Sorted.empty()))) {
    const SecretWord A = Graph.Inputs[Low], B = Graph.Inputs[High];
    if (A.Buffer == B.Buffer &&
        (A.Varying != B.Varying || int64_t(B.Offset) - A.Offset < 4))
      Mixed.insert(A.Buffer);
  }
  BitVector Overlapping(Graph.Inputs.size());
  for (const auto &[Index, Where] : enumerate(Graph.Inputs))
    Overlapping[Index] = Mixed.contains(Where.Buffer);
  return Overlapping;
}

FirstOrderResult checkTraced(const Trace &Graph, std::vector<Probe> Probes,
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

} // namespace

BitVector untracedNodes(const Trace &Graph) {
  const BitVector Overlapping = overlappingInputs(Graph);
  BitVector Untraced(Graph.size());
  for (NodeId Id = 1; Id < Graph.size(); ++Id) {
    const Node &N = Graph[Id];
    Untraced[Id] =
        N.Support != 0 && (N.Op == NodeOp::Carried ||
                           (N.Op == NodeOp::Input && Overlapping[N.A.Flip]) ||
                           Untraced[N.A.node()] || Untraced[N.B.node()]);
  }
  return Untraced;
}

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
  const BitVector Untraced = untracedNodes(Graph);
  const auto IsUntraced = [&](const Probe &P) {
    return Untraced[P.Newer.node()] || Untraced[P.Older.node()];
  };
  // The run went on as if these were public, so nothing holds without them.
  if (any_of(Graph.Revealed, [&](NodeId Id) { return Untraced[Id]; }))
    return {{}, onePerPlace(Probes, MaxReported), /*GaveUp=*/Probes.empty()};

  std::vector<Probe> Open;
  copy_if(Probes, std::back_inserter(Open), IsUntraced);
  erase_if(Probes, IsUntraced);
  WithOutputs &= none_of(wordsThatMustBeUniform(Graph), [&](const auto &Word) {
    return Untraced[Word.first.node()];
  });
  FirstOrderResult Result = checkTraced(Graph, std::move(Probes), WithOutputs);
  append_range(Result.Open, onePerPlace(Open, MaxReported));
  return Result;
}

Finding findingOn(const Trace &Graph, const Probe &P, Status Severity,
                  StringRef Outcome, function_ref<Witness(NodeId)> Describe) {
  const auto WitnessOf = [&](TracedWord W) {
    NodeId Id = W.node();
    if (Describe)
      return Describe(Id);
    while (Graph[Id].Passing)
      Id = Graph[Id].A.node();
    return Graph.witness(Id);
  };
  Finding F = Graph.finding(
      Severity, P.Source ? Problem::Transition : Problem::Value, P.Site, "");
  F.Source = P.Source;
  if (P.Source) {
    F.Message = ("two words follow each other in " +
                 StringRef((*Graph.Asked.Processor)[*P.Source].Description) +
                 ", and their XOR " + Outcome)
                    .str();
    F.Values = {WitnessOf(P.Older), WitnessOf(P.Newer)};
    return F;
  }
  F.Message = ("the result " + Outcome).str();
  const Node &N = Graph[P.Newer.node()];
  for (const TracedWord Operand : {N.A, N.B})
    if (!Graph.isPublic(Operand))
      F.Values.push_back(WitnessOf(Operand));
  return F;
}

std::vector<Finding> findingsOf(const Trace &Graph,
                                const FirstOrderResult &Checked,
                                function_ref<Witness(NodeId)> Describe) {
  std::vector<Finding> Findings;
  Findings.reserve(Checked.Leaks.size());
  for (const Probe &P : Checked.Leaks)
    Findings.push_back(
        findingOn(Graph, P, Status::Flawed, "depends on a secret", Describe));
  if (!Findings.empty())
    return Findings;
  for (const Probe &P : Checked.Open)
    Findings.push_back(
        findingOn(Graph, P, Status::Undecided,
                  "could not be shown independent of the secrets", Describe));
  if (Checked.GaveUp)
    Findings.push_back({Status::Undecided,
                        Problem::Unsupported,
                        std::nullopt,
                        std::nullopt,
                        "the exact check reached its limit",
                        {}});
  return Findings;
}

} // namespace maskpass::verify
