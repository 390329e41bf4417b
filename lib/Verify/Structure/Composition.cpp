//===- Composition.cpp - Checks the rebuilt circuit and its outputs -------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Structure.h"

#include "maskpass/Probing/Checker.h"

using namespace llvm;

namespace maskpass::verify {
namespace {

Finding describeAttack(const std::deque<binary::Instruction> &Code,
                       const Circuit &C, const Attack &A) {
  const auto PlaceOf = [&](WireId Product) {
    return Place{Code[C[Product].Origin].Address, Code[C[Product].Origin].Text};
  };
  Finding Result{
      A.Certain ? Status::Flawed : Status::Undecided,
      Problem::Composition,
      std::nullopt,
      PlaceOf(A.Leak.Product),
      ("the circuit lacks a refresh: probes in " + Twine(A.Products.size()) +
       " of its products " + (A.Certain ? "" : "may ") +
       "reveal bits of this one's operand, at this order or a higher one")
          .str(),
      {}};
  for (const WireId Product : ArrayRef(A.Products).take_front(4))
    Result.Values.push_back({"a product", PlaceOf(Product)});
  return Result;
}

} // namespace

std::vector<Finding>
checkComposition(const Sharings &Linear,
                 const std::deque<binary::Instruction> &Code,
                 ArrayRef<std::vector<Returned>> Paths) {
  std::vector<Sharing> Wanted;
  for (const std::vector<Returned> &Path : Paths)
    for (const Returned &Out : Path)
      Wanted.push_back(Out.Value);
  std::vector<WireId> Wires;
  const Circuit C = Linear.toCircuit(Wanted, Wires);
  std::vector<Finding> Findings;
  if (C.count(Gate::Product) != 0) {
    const CheckResult Checked = check(C);
    if (Checked.Outcome == Verdict::Attack)
      Findings.push_back(describeAttack(Code, C, Checked.Attacks.front()));
    else if (Checked.Outcome != Verdict::Secure)
      Findings.push_back({Status::Undecided,
                          Problem::Composition,
                          std::nullopt,
                          std::nullopt,
                          "the probing check gave up: " + Checked.Reason,
                          {}});
  }

  auto NextWire = Wires.begin();
  for (const std::vector<Returned> &Path : Paths) {
    std::vector<WireBits> Outputs;
    for (const Returned &Out : Path)
      Outputs.push_back({*NextWire++, Out.Written});
    const std::vector<bool> Stale = staleOutputs(C, Outputs);
    for (const auto &[Index, Out] : enumerate(Path))
      if (Stale[Index])
        Findings.push_back(Out.IfStale);
  }
  return Findings;
}

} // namespace maskpass::verify
