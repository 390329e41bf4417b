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

/// A result that is only SNI must not be asked for two shares by one probe, and
/// must not be relied on as a mask. So it may go, alone, to one operand of one
/// product, and to no output. Gives a gate that breaks this.
std::optional<WireId> findMisusedProduct(const Circuit &C,
                                         const std::set<uint32_t> &OnlySni,
                                         ArrayRef<WireId> Outputs) {
  // By wire, one such gate in it, and whether it has any other secret.
  struct Sources {
    WireId Weak = NoWire;
    bool Others = false;
  };
  std::vector<Sources> Of(C.size());
  std::vector<bool> Used(C.size());
  for (const WireId Id : seq<WireId>(C.size())) {
    const Gate &G = C[Id];
    const Sources A = G.A == NoWire ? Sources() : Of[G.A];
    const Sources B = G.B == NoWire ? Sources() : Of[G.B];
    if (G.What == Gate::Product)
      for (const Sources Each : {A, B})
        if (Each.Weak != NoWire) {
          if (Each.Others || Used[Each.Weak])
            return Each.Weak;
          Used[Each.Weak] = true;
        }
    if (G.What == Gate::Product && OnlySni.count(G.Origin))
      Of[Id].Weak = Id;
    else if (G.isFresh() || G.What == Gate::Garbage)
      Of[Id].Others = true;
    else
      Of[Id] = {std::min(A.Weak, B.Weak),
                A.Others || B.Others ||
                    (A.Weak != B.Weak && std::max(A.Weak, B.Weak) != NoWire)};
  }
  for (const WireId Out : Outputs)
    if (Of[Out].Weak != NoWire)
      return Of[Out].Weak;
  return std::nullopt;
}

} // namespace

std::vector<Finding> checkComposition(
    const WholeCircuit &Whole, const std::deque<binary::Instruction> &Code,
    ArrayRef<std::vector<Returned>> Paths, ArrayRef<uint32_t> Published) {
  std::vector<Sharing> Wanted;
  for (const std::vector<Returned> &Path : Paths)
    for (const Returned &Out : Path)
      Wanted.push_back(Out.Value);
  for (const uint32_t Entry : Published)
    Wanted.push_back({Entry << 5});
  std::vector<WireId> Wires;
  const Circuit C = Whole.Linear.toCircuit(Wanted, Wires);
  std::vector<Finding> Findings;
  if (const auto Misused = findMisusedProduct(C, Whole.OnlySni, Wires)) {
    const binary::Instruction &At = Code[C[*Misused].Origin];
    Findings.push_back({Status::Undecided,
                        Problem::Composition,
                        std::nullopt,
                        Place{At.Address, At.Text},
                        "this product is only SNI, but its result goes to more "
                        "than one operand of one gadget",
                        {}});
  }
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
    Outputs.reserve(Path.size());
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
