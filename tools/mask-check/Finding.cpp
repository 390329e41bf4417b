//===- Finding.cpp - Checks or repairs one subject ------------------------===//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception

#include "Finding.h"

#include "llvm/Support/MathExtras.h"

#include <set>

using namespace llvm;
using namespace maskpass;
using namespace maskpass::tool;

/// One for each value or product, however often it runs.
static std::vector<NewRefresh> listRefreshes(const Circuit &C,
                                             const Choices &Tied,
                                             ArrayRef<Reading> Readings) {
  std::vector<NewRefresh> Result;
  std::map<std::pair<Reading, uint32_t>, size_t> Listed;
  std::set<std::pair<Reading, uint32_t>> Seen;
  for (WireId W = 0; W < C.size(); ++W)
    for (uint8_t Side : {0, 1}) {
      Reading How = Readings[useOf(W, Side)];
      if (How == Reading::Original)
        continue;
      bool Own = How == Reading::OwnCopy;
      uint32_t Reader =
          Own ? Tied.ProductOfGate[W] : Tied.SiteOfUse[useOf(W, Side)];
      if (!Seen.emplace(How, Reader).second)
        continue;
      auto [It, New] = Listed.try_emplace(
          {How, Own ? Reader : Tied.ValueOfSite[Reader]}, Result.size());
      if (New)
        Result.emplace_back();
      Result[It->second].Readers.push_back({W, Side, 0});
    }
  return Result;
}

/// Inlining and unrolling make several instructions of one place in the source.
static void mergeByPlace(const Subject &S, std::vector<NewRefresh> &Refreshes) {
  std::set<std::string> Seen;
  llvm::erase_if(Refreshes, [&](const NewRefresh &R) {
    Place At = S.placeOf(R.Readers[0].Product);
    return At.Column && !Seen.insert(At.text()).second;
  });
}

static void repair(const Subject &S, const Request &Asked, Finding &Result) {
  const Circuit &C = S.circuit();
  Choices Tied = S.choices();
  PlacementOptions Options{Asked.Model, Asked.MaxSteps,
                           SaturatingMultiply<uint64_t>(Asked.MaxSteps, 3),
                           PlacementOptions().SolverSteps, Asked.CacheDir};
  Placement Chosen = place(C, Tied, Options);
  Result.Outcome = Chosen.Outcome;
  Result.Reason = Chosen.Reason;
  if (Chosen.Outcome != Verdict::Secure)
    return;
  Result.Minimal = Chosen.Minimal;
  Result.Readings = Chosen.readings(C, Tied);
  Result.Refreshes = listRefreshes(C, Tied, Result.Readings);
  mergeByPlace(S, Result.Refreshes);
  Result.RefreshesRun = withRefreshes(C, Result.Readings).size() - C.size();
}

static Finding examineCircuit(const Subject &S, const Request &Asked) {
  Finding Result;
  Result.Of = &S;
  Result.Pini = S.AllPini;
  Result.Reason = S.Obstacle;
  if (!S.Obstacle.empty()) {
    Result.Minimal = S.AllPini || S.Linear;
    Result.Outcome = Result.Minimal ? Verdict::Secure : Verdict::Unknown;
    return Result;
  }
  CheckResult Checked =
      checkCached(S.circuit(), {Asked.Model, Asked.MaxAttacks, Asked.MaxSteps},
                  Asked.CacheDir);
  Result.Outcome = Checked.Outcome;
  Result.Reason = Checked.Reason;
  Result.Attacks = std::move(Checked.Attacks);
  Result.Minimal = Checked.Outcome == Verdict::Secure;
  Result.Readings.assign(useOf(S.circuit().size(), 0), Reading::Original);
  if (Asked.Fix && !Result.Attacks.empty())
    repair(S, Asked, Result);
  return Result;
}

Finding tool::examine(const Subject &S, const Request &Asked) {
  Finding Result = examineCircuit(S, Asked);
  // What the compiler cannot check, it repairs with gadgets that need no check.
  if (Asked.Fix && Result.Outcome == Verdict::Unknown && S.Compiled &&
      S.Compiled->Proof == Composition::Pini) {
    Result.Outcome = Verdict::Secure;
    Result.Pini = true;
  }
  return Result;
}

Verdict tool::overall(ArrayRef<Finding> Findings) {
  for (Verdict Worst : {Verdict::Attack, Verdict::Unknown})
    if (any_of(Findings, [&](const Finding &F) { return F.Outcome == Worst; }))
      return Worst;
  return Verdict::Secure;
}
