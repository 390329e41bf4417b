//===- Composition.cpp - Checks the rebuilt circuit and its outputs -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Structure.h"

#include "maskpass/Probing/Checker.h"

using namespace llvm;

namespace maskpass::verify {
namespace {

Finding describeAttack(const Trace &Graph, const Circuit &C, const Attack &A) {
  Finding Result = Graph.finding(
      Status::Flawed, Problem::Composition, C[A.Leak.Product].Origin,
      "the circuit lacks a refresh: probes in " + Twine(A.Products.size()) +
          " of its products reveal bits of this one's operand, at this order "
          "or a higher one");
  for (const WireId Product : ArrayRef(A.Products).take_front(4))
    Result.Values.push_back({"a product", Graph.placeOf(C[Product].Origin)});
  return Result;
}

} // namespace

std::vector<Finding> checkComposition(const Structure &Recovered) {
  const Trace &Graph = Recovered.Graph;
  std::vector<WireId> Wires;
  const Circuit C = Recovered.Linear.toCircuit(Recovered.Outputs, Wires);
  std::vector<Finding> Findings;
  if (C.count(Gate::Product) != 0) {
    const CheckResult Checked = check(C);
    if (Checked.Outcome == Verdict::Attack)
      Findings.push_back(describeAttack(Graph, C, Checked.Attacks.front()));
    else if (Checked.Outcome != Verdict::Secure)
      Findings.push_back({Status::Undecided,
                          Problem::Composition,
                          std::nullopt,
                          std::nullopt,
                          "the probing check gave up: " + Checked.Reason,
                          {}});
  }

  std::vector<WireBits> Outputs;
  for (const auto &[Wire, Out] : zip(Wires, Graph.Outputs))
    Outputs.push_back({Wire, Out.Written});
  const std::vector<bool> Stale = staleOutputs(C, Outputs);
  for (const auto &[Index, Out] : enumerate(Graph.Outputs))
    if (Stale[Index])
      Findings.push_back(Graph.finding(
          Status::Flawed, Problem::Composition, Out.Site,
          Graph.nameOf(Out.Where) +
              " is returned without fresh masks, so it is not safe as the next "
              "call's input"));
  return Findings;
}

} // namespace maskpass::verify
