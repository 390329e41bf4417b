//===- Proof.cpp - Judges one run -----------------------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Proof.h"

#include "FirstOrder/FirstOrder.h"
#include "Structure/Structure.h"

#include "maskpass/Schemes/Scheme.h"

#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace maskpass::verify {
namespace {

constexpr size_t MaxSuspects = 16;

class Judge {
public:
  explicit Judge(Trace &Graph)
      : Graph(Graph), Asked(Graph.Asked), Shares(Graph.shares()),
        WithTransitions(Asked.Leakage == Model::Transition) {}

  Proof run(bool Complete) {
    if (!Complete) {
      if (Shares == 2 && Asked.HandWritten)
        byDistributions();
      return std::move(Result);
    }
    if (Shares == 2 && Asked.HandWritten) {
      byDistributions();
      return std::move(Result);
    }
    Finding Why;
    Recovered = recoverStructure(Graph, Why);
    if (Recovered)
      byStructure();
    if (schemeOf(Asked.Entry.Options).reusesMasks()) {
      // Only if no product became a gate is there a structure to find.
      if (!Recovered || !Result.Findings.empty()) {
        Result = {};
        byDistributions();
      }
    } else if (!Recovered) {
      afterObstacle(std::move(Why));
    }
    return std::move(Result);
  }

private:
  void claim(StringRef Property, const Twine &Evidence, bool Exact = true) {
    Result.Claims.push_back({Property.str(), Evidence.str(), Exact});
  }

  Witness witness(NodeId Id) const {
    if (Recovered)
      return describe(Graph, Recovered->Found, Id);
    while (Graph[Id].Passing)
      Id = Graph[Id].A.node();
    return Graph.witness(Id);
  }

  void report(const Probe &P, Status Severity, StringRef Outcome) {
    Finding F = Graph.finding(
        Severity, P.Source ? Problem::Transition : Problem::Value, P.Site, "");
    F.Source = P.Source;
    const Node &N = Graph[P.Newer.node()];
    if (P.Source) {
      F.Message = ("two words follow each other in " +
                   StringRef((*Asked.Processor)[*P.Source].Description) +
                   ", and their XOR " + Outcome)
                      .str();
      F.Values = {witness(P.Older.node()), witness(P.Newer.node())};
    } else {
      F.Message = ("the result " + Outcome).str();
      for (const TracedWord Operand : {N.A, N.B})
        if (!Graph.isPublic(Operand))
          F.Values.push_back(witness(Operand.node()));
    }
    Result.Findings.push_back(std::move(F));
  }

  /// False if something was not proved.
  bool reportFailures(const FirstOrderResult &Exact) {
    for (const Probe &P : Exact.Leaks)
      report(P, Status::Flawed, "depends on a secret");
    if (!Exact.Leaks.empty())
      return false;
    for (const Probe &P : Exact.Open)
      report(P, Status::Undecided,
             "could not be shown independent of the secrets");
    if (Exact.GaveUp)
      Result.Findings.push_back({Status::Undecided,
                                 Problem::Unsupported,
                                 std::nullopt,
                                 std::nullopt,
                                 "the exact check reached its limit",
                                 {}});
    return Exact.Open.empty() && !Exact.GaveUp;
  }

  void byDistributions() {
    const FirstOrderResult Exact =
        checkFirstOrder(Graph, allProbes(Graph), /*WithOutputs=*/true);
    if (!reportFailures(Exact))
      return;

    claim("values", "each word's distribution is independent of the secrets");
    if (WithTransitions)
      claim("transitions", "so is the XOR of any two successive words");
    if (Exact.OutputsUniform)
      claim("outputs", Asked.HandWritten ? "their masks are jointly uniform"
                                         : "their masks are fresh");
    else if (Asked.HandWritten)
      Result.Assumptions.emplace_back(
          "the outputs are refreshed before they are used again: their masks "
          "were not shown uniform");
    else
      Result.Findings.push_back(
          {Status::Undecided,
           Problem::Composition,
           std::nullopt,
           std::nullopt,
           "the masks of the outputs were not shown fresh",
           {}});
  }

  /// At order 1 a gadget of unknown shape may yet be proved secure, and any
  /// other obstacle may be shown to leak.
  void afterObstacle(Finding Why) {
    const bool Binding = Why.Kind != Problem::Gadget;
    if (Shares == 2 && !Binding) {
      byDistributions();
      if (Result.Findings.empty())
        return;
      erase_if(Result.Findings,
               [](const Finding &F) { return F.Severity != Status::Flawed; });
    }
    Result.Findings.push_back(std::move(Why));
  }

  void checkTransitions() {
    std::vector<Probe> Harmful;
    for (const Transition &T : harmfulTransitions(*Recovered))
      Harmful.push_back(Probe::on(T));
    if (Shares > 2)
      for (const Probe &P : onePerPlace(Harmful, MaxSuspects))
        report(P, Status::Flawed,
               "shows more than one probe may, which can lower the order");
    else if (!Harmful.empty())
      reportFailures(checkFirstOrder(Graph, std::move(Harmful), false));

    claim("transitions",
          Shares == 2 ? "the XOR of any two successive words is "
                        "independent of the secrets"
                      : "each one shows one word, or words of one share index");
    if (Shares > 2)
      claim("several transitions",
            "proved for " + Twine((Shares - 1) / 2) + " at once; for " +
                Twine(Shares - 1) + ", a share index is taken for one probe",
            false);
  }

  void byStructure() {
    const auto Count = [&](Family Of) {
      return count_if(Recovered->Found.Gadgets,
                      [&](const FoundGadget &G) { return G.Of == Of; });
    };
    claim("isolation", "outside gadgets each word has one share index, and all "
                       "indices compute the same");
    const std::string Gadgets =
        (Twine(Count(Family::Isw)) + " ISW and " + Twine(Count(Family::Pini)) +
         " PINI1 products, " + Twine(Count(Family::Refresh)) + " refreshes")
            .str();
    if (Shares <= MaxExactShares)
      claim("gadgets", Gadgets + "; SNI, checked on their own wires");
    else
      claim("gadgets", Gadgets + "; wired as the published proofs require",
            false);
    claim("randomness", Twine(Graph.Randoms) + " words, each in one place");

    Result.Findings = checkComposition(*Recovered);
    claim("composition",
          Count(Family::Isw) == 0
              ? "every gadget is PINI, and those compose freely"
              : "no register-probing attack on the rebuilt circuit, by the "
                "tight private circuits theorem",
          false);
    claim("outputs", "their masks are fresh");
    if (WithTransitions)
      checkTransitions();
  }

  Trace &Graph;
  const Request &Asked;
  const unsigned Shares;
  const bool WithTransitions;
  std::unique_ptr<Structure> Recovered;
  Proof Result;
};

} // namespace

Proof prove(Trace &Graph, bool Complete) { return Judge(Graph).run(Complete); }

} // namespace maskpass::verify
