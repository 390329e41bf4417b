//===- Reports.cpp - Findings about probes --------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Reports.h"

using namespace llvm;

namespace maskpass::verify {

Finding describeProbe(const Trace &Graph, const Roles *Found, const Probe &P,
                      Status Severity, StringRef Outcome) {
  const auto WitnessOf = [&](NodeId Id) {
    while (Graph[Id].Passing)
      Id = Graph[Id].A.node();
    return Found ? describe(Graph, *Found, Id) : Graph.witness(Id);
  };
  Finding F = Graph.finding(
      Severity, P.Source ? Problem::Transition : Problem::Value, P.Site, "");
  F.Source = P.Source;
  const Node &N = Graph[P.Newer.node()];
  if (P.Source) {
    F.Message = ("two words follow each other in " +
                 StringRef((*Graph.Asked.Processor)[*P.Source].Description) +
                 ", and their XOR " + Outcome)
                    .str();
    F.Values = {WitnessOf(P.Older.node()), WitnessOf(P.Newer.node())};
  } else {
    F.Message = ("the result " + Outcome).str();
    for (const TracedWord Operand : {N.A, N.B})
      if (!Graph.isPublic(Operand))
        F.Values.push_back(WitnessOf(Operand.node()));
  }
  return F;
}

static Finding undecided(Problem Kind, StringRef Message) {
  return {Status::Undecided, Kind,          std::nullopt,
          std::nullopt,      Message.str(), {}};
}

std::vector<Finding> describeFailures(const Trace &Graph, const Roles *Found,
                                      const FirstOrderResult &Exact) {
  std::vector<Finding> Findings;
  Findings.reserve(Exact.Leaks.size());
  for (const Probe &P : Exact.Leaks)
    Findings.push_back(
        describeProbe(Graph, Found, P, Status::Flawed, "depends on a secret"));
  if (!Findings.empty())
    return Findings;
  for (const Probe &P : Exact.Open)
    Findings.push_back(
        describeProbe(Graph, Found, P, Status::Undecided,
                      "could not be shown independent of the secrets"));
  if (Exact.GaveUp)
    Findings.push_back(
        undecided(Problem::Unsupported, "the exact check reached its limit"));
  return Findings;
}

Proof proveByDistributions(const Trace &Graph) {
  const Request &Asked = Graph.Asked;
  const FirstOrderResult Exact =
      checkFirstOrder(Graph, allProbes(Graph), /*WithOutputs=*/true);
  Proof Result{describeFailures(Graph, nullptr, Exact), {}, {}};
  if (!Result.Findings.empty())
    return Result;

  Result.Claims.push_back(
      {"values", "each word's distribution is independent of the secrets"});
  if (Asked.Leakage == Model::Transition)
    Result.Claims.push_back(
        {"transitions", "so is the XOR of any two successive words"});
  if (Exact.OutputsUniform)
    Result.Claims.push_back({"outputs", Asked.HandWritten
                                            ? "their masks are jointly uniform"
                                            : "their masks are fresh"});
  else if (Asked.HandWritten)
    Result.Assumptions.emplace_back(
        "the outputs are refreshed before they are used again: their masks "
        "were not shown uniform");
  else
    Result.Findings.push_back(undecided(
        Problem::Composition, "the masks of the outputs were not shown fresh"));
  return Result;
}

} // namespace maskpass::verify
